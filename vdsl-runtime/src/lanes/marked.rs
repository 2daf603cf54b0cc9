//! What a marked struct or enum expands to. The unsafe impls are here, where rustc checks what they are told.

use super::numbers::Numbers;
use super::varying::Lanes;
use super::way::At;
use crate::backend::Backend;
use core::mem::MaybeUninit;
use core::ptr::from_ref;

/// Makes a struct a lane value. Each row has a field's position, its name, the variant and the name by which
/// `Numbers::field` knows it, and its type. `$Vectors` is the name for a struct that hides those types, which may be private.
#[doc(hidden)]
#[macro_export]
macro_rules! __record {
    (
        $Vectors:ident [$($generics:tt)*] [$($arguments:tt)*] $Self:ty where [$($bounds:tt)*];
        $($k:tt $field:tt $variant:literal $name:literal $T:ty;)*
    ) => {
        pub struct $Vectors<$($generics)* __B: $crate::__private::Backend, const __N: ::core::primitive::usize>(
            $(<$T as $crate::__private::Numbers>::Vectors<__B, __N>,)*
            ::core::marker::PhantomData<(fn() -> $Self, __B)>,
        ) where $($bounds)*;

        impl<$($generics)* __B: $crate::__private::Backend, const __N: ::core::primitive::usize> ::core::marker::Copy
            for $Vectors<$($arguments)* __B, __N> where $($bounds)* {}

        #[automatically_derived]
        impl<$($generics)* __B: $crate::__private::Backend, const __N: ::core::primitive::usize> ::core::clone::Clone
            for $Vectors<$($arguments)* __B, __N> where $($bounds)*
        {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> $crate::__private::Small for $Self where $($bounds)* {}

        // SAFETY: `sample` compiles only if these are all the fields of a struct, each once, with their types.
        unsafe impl<$($generics)*> $crate::__private::Numbers for $Self where $($bounds)* {
            type Vectors<__B: $crate::__private::Backend, const __N: ::core::primitive::usize> = $Vectors<$($arguments)* __B, __N>;
            type First = $crate::__record!(@First $($T;)*);
            const COUNT: ::core::primitive::usize = 0 $(+ <$T as $crate::__private::Numbers>::COUNT)*;
            const LEAF_BYTES: ::core::primitive::usize = 0 $(+ <$T as $crate::__private::Numbers>::LEAF_BYTES)*;
            const WORD: ::core::primitive::usize = $crate::__private::word_of(&[$(<$T as $crate::__private::Numbers>::WORD),*], ::core::mem::align_of::<Self>());

            #[inline(always)]
            fn sample(_: ::core::primitive::usize) -> Self {
                let sample = Self { $($field: <$T as $crate::__private::Numbers>::sample(0)),* };
                $($crate::__private::Type::<$T>::NEW.is_like($crate::__private::Type::of(&raw const sample.$field));)*
                let _ = |Self { $($field: _),* }: Self| ();
                sample
            }

            $crate::__inlined! {
                fn zeros<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_b: __B) -> Self::Vectors<__B, __N> {
                    $Vectors($(<$T as $crate::__private::Numbers>::zeros::<__B, __N>(_b),)* ::core::marker::PhantomData)
                }

                fn repeated<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_b: __B, _value: &Self) -> Self::Vectors<__B, __N> {
                    $Vectors($({
                        let field = $crate::__private::read($crate::__at!(const _value.$field));
                        <$T as $crate::__private::Numbers>::repeated::<__B, __N>(_b, &field)
                    },)* ::core::marker::PhantomData)
                }

                fn blend<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_how: impl $crate::__private::Mix<__B, __N>, _then: Self::Vectors<__B, __N>, _otherwise: Self::Vectors<__B, __N>) -> Self::Vectors<__B, __N> {
                    $Vectors($(<$T as $crate::__private::Numbers>::blend::<__B, __N>(_how, _then.$k, _otherwise.$k),)* ::core::marker::PhantomData)
                }

                fn in_lane<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_values: &Self::Vectors<__B, __N>, _lane: ::core::primitive::usize) -> Self {
                    Self { $($field: <$T as $crate::__private::Numbers>::in_lane::<__B, __N>(&_values.$k, _lane)),* }
                }

                fn field<const __NAME: ::core::primitive::u64, __V: 'static, __B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_values: &mut Self::Vectors<__B, __N>, _variant: ::core::primitive::u64) -> ::core::option::Option<&mut __V> {
                    $(if const { __NAME == $name } && _variant == $variant {
                        return $crate::__private::cast_mut(&mut _values.$k);
                    })*
                    ::core::option::Option::None
                }

                fn first<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(_values: &mut Self::Vectors<__B, __N>) -> ::core::option::Option<&mut $crate::__private::Vector<__B, Self::First, __N>> {
                    $crate::__record!(@first _values __B __N $($T;)*)
                }

                unsafe fn load_from<__B: $crate::__private::Backend, __R: $crate::__private::Numbers, const __N: ::core::primitive::usize>(_b: __B, _records: *const [__R; __N], _offset: ::core::primitive::usize) -> Self::Vectors<__B, __N> {
                    $Vectors($({
                        let offset = _offset + ::core::mem::offset_of!(Self, $field);
                        let load = <$T as $crate::__private::Numbers>::load_from::<__B, __R, __N>;
                        // SAFETY: the caller's promise, and the field lies at its offset.
                        unsafe { load(_b, _records, offset) }
                    },)* ::core::marker::PhantomData)
                }

                unsafe fn store_to<__B: $crate::__private::Backend, __R: $crate::__private::Numbers, const __N: ::core::primitive::usize>(_b: __B, _values: Self::Vectors<__B, __N>, _records: *mut [__R; __N], _offset: ::core::primitive::usize) {
                    $(
                        let (field, offset) = (_values.$k, _offset + ::core::mem::offset_of!(Self, $field));
                        let store = <$T as $crate::__private::Numbers>::store_to::<__B, __R, __N>;
                        // SAFETY: as above.
                        unsafe { store(_b, field, _records, offset) };
                    )*
                }
            }
        }
    };
    (@First) => { ::core::primitive::u8 };
    (@First $T:ty; $($Later:ty;)*) => { <$T as $crate::__private::Numbers>::First };
    (@first $values:ident $B:ident $N:ident) => { ::core::option::Option::None };
    (@first $values:ident $B:ident $N:ident $T:ty; $($Later:ty;)*) => {
        <$T as $crate::__private::Numbers>::first::<$B, $N>(&mut $values.0)
    };
}

/// A type that is held as another: an enum as its tag and all its fields.
pub trait Converted: Sized + 'static {
    type Flat: Numbers;
    const VARIANTS: usize;

    fn flat(self) -> Self::Flat;

    /// Takes any value.
    fn of_flat(flat: Self::Flat) -> Self;
}

/// Makes a [`Converted`] type a lane value. For an enum, `$sample` gives the flat form of the variant with a number.
#[doc(hidden)]
#[macro_export]
macro_rules! __converted {
    ([$($generics:tt)*] $Self:ty where [$($bounds:tt)*]; $sample:expr) => {
        impl<$($generics)*> $crate::__private::Small for $Self where $($bounds)* {}

        // SAFETY: it claims no leaves in memory, and `store_converted` writes whole values.
        unsafe impl<$($generics)*> $crate::__private::Numbers for $Self where $($bounds)* {
            type Vectors<__B: $crate::__private::Backend, const __N: ::core::primitive::usize> = $crate::__private::Vectors<$crate::__private::Flat<Self>, __B, __N>;
            type First = <$crate::__private::Flat<Self> as $crate::__private::Numbers>::First;
            const COUNT: ::core::primitive::usize = <$crate::__private::Flat<Self> as $crate::__private::Numbers>::COUNT;
            const LEAF_BYTES: ::core::primitive::usize = 0;
            const WORD: ::core::primitive::usize = ::core::primitive::usize::MAX;
            const VARIANTS: ::core::primitive::usize = <Self as $crate::__private::Converted>::VARIANTS;

            #[inline(always)]
            fn sample(variant: ::core::primitive::usize) -> Self {
                <Self as $crate::__private::Converted>::of_flat($crate::__private::applied(variant, $sample))
            }

            $crate::__inlined! {
                fn zeros<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(b: __B) -> Self::Vectors<__B, __N> {
                    <$crate::__private::Flat<Self> as $crate::__private::Numbers>::zeros(b)
                }

                fn repeated<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(b: __B, value: &Self) -> Self::Vectors<__B, __N> {
                    let flat = <Self as $crate::__private::Converted>::flat($crate::__private::read($crate::__private::At::of(value)));
                    $crate::__private::Numbers::repeated(b, &flat)
                }

                fn blend<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(how: impl $crate::__private::Mix<__B, __N>, then: Self::Vectors<__B, __N>, otherwise: Self::Vectors<__B, __N>) -> Self::Vectors<__B, __N> {
                    <$crate::__private::Flat<Self> as $crate::__private::Numbers>::blend(how, then, otherwise)
                }

                fn in_lane<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(values: &Self::Vectors<__B, __N>, lane: ::core::primitive::usize) -> Self {
                    <Self as $crate::__private::Converted>::of_flat($crate::__private::Numbers::in_lane::<__B, __N>(values, lane))
                }

                fn field<const __NAME: ::core::primitive::u64, __V: 'static, __B: $crate::__private::Backend, const __N: ::core::primitive::usize>(values: &mut Self::Vectors<__B, __N>, variant: ::core::primitive::u64) -> ::core::option::Option<&mut __V> {
                    <$crate::__private::Flat<Self> as $crate::__private::Numbers>::field::<__NAME, __V, __B, __N>(values, variant)
                }

                fn first<__B: $crate::__private::Backend, const __N: ::core::primitive::usize>(values: &mut Self::Vectors<__B, __N>) -> ::core::option::Option<&mut $crate::__private::Vector<__B, Self::First, __N>> {
                    <$crate::__private::Flat<Self> as $crate::__private::Numbers>::first::<__B, __N>(values)
                }

                unsafe fn load_from<__B: $crate::__private::Backend, __R: $crate::__private::Numbers, const __N: ::core::primitive::usize>(b: __B, records: *const [__R; __N], offset: ::core::primitive::usize) -> Self::Vectors<__B, __N> {
                    // SAFETY: the caller's promise.
                    unsafe { $crate::__private::load_converted::<Self, __B, __R, __N>(b, &*records, offset) }
                }

                unsafe fn store_to<__B: $crate::__private::Backend, __R: $crate::__private::Numbers, const __N: ::core::primitive::usize>(b: __B, values: Self::Vectors<__B, __N>, records: *mut [__R; __N], offset: ::core::primitive::usize) {
                    // SAFETY: as above.
                    unsafe { $crate::__private::store_converted::<Self, __B, __R, __N>(b, values, records, offset) }
                }
            }
        }
    };
}

pub type Flat<T> = <T as Converted>::Flat;

#[inline(always)]
pub fn applied<R>(variant: usize, function: impl FnOnce(usize) -> R) -> R {
    function(variant)
}

/// A field of the variant with that number, or any value if the enum has another. A branch would be mispredicted.
#[inline(always)]
pub fn field_or_sample<const VARIANT: usize, E: Numbers, T: Numbers>(value: &E, field: impl Fn(&E) -> Option<&T>) -> T {
    assert!(!core::mem::needs_drop::<T>());
    let offset_in = |whole: &E| Some(from_ref(field(whole)?).addr().wrapping_sub(from_ref(whole).addr()));
    let (offset, sample) = (offset_in(&E::sample(VARIANT)), T::sample(0));
    let Some(offset) = offset.filter(|offset| offset.saturating_add(size_of::<T>()) <= size_of::<E>()) else {
        return sample;
    };
    // SAFETY: the place lies inside the value, and holds a `T` if `field` finds one there. That may be duplicated.
    unsafe {
        let (is_there, place) = (offset_in(value) == Some(offset), from_ref(value).byte_add(offset).cast::<T>());
        // x86 chooses between floats by a branch.
        match size_of::<T>() {
            4 => chosen_as::<u32, T>(is_there, place, &sample),
            8 => chosen_as::<u64, T>(is_there, place, &sample),
            _ => chosen_as::<T, T>(is_there, place, &sample),
        }
    }
}

/// # Safety
/// Both pointers must be valid for reads, the chosen one must be to a `T`, and a `W` must be as large.
#[inline(always)]
unsafe fn chosen_as<W, T>(condition: bool, then: *const T, otherwise: *const T) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let read = |source: *const T| source.cast::<MaybeUninit<W>>().read_unaligned();
        let chosen = core::hint::select_unpredictable(condition, read(then), read(otherwise));
        chosen.as_ptr().cast::<T>().read_unaligned()
    }
}

inlined! {
    /// # Safety
    /// As for `Numbers::load_from`.
    pub unsafe fn load_converted<T: Converted + Numbers, B: Backend, R, const N: usize>(b: B, records: &[R; N], offset: usize) -> <T::Flat as Numbers>::Vectors<B, N> {
        let mut flats = MaybeUninit::<[T::Flat; N]>::uninit();
        // SAFETY: the caller's promise. Every element is written, in bounds.
        unsafe {
            looped!(k < N => {
                let value = super::numbers::read(At::<T>::new((&raw const records[k]).byte_add(offset).cast(), super::borrowed(records).1));
                flats.as_mut_ptr().cast::<T::Flat>().add(k).write(value.flat())
            });
            <T::Flat as Lanes>::load(b, flats.assume_init_ref())
        }
    }

    /// # Safety
    /// As for `Numbers::store_to`.
    pub unsafe fn store_converted<T: Converted, B: Backend, R, const N: usize>(b: B, values: <T::Flat as Numbers>::Vectors<B, N>, records: *mut [R; N], offset: usize) {
        let flats = super::numbers::to_array::<B, T::Flat, N>(b, values);
        looped!(k < N => {
            let value = T::of_flat(super::numbers::read(At::of(&flats[k])));
            // SAFETY: the caller's promise.
            unsafe { records.cast::<R>().add(k).byte_add(offset).cast::<T>().write_unaligned(value) }
        });
    }
}

/// `inlined!`, for the code in users' crates.
#[doc(hidden)]
#[macro_export]
#[cfg(not(unoptimized_tests))]
macro_rules! __inlined {
    ($($item:item)*) => { $(#[inline(always)] $item)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(unoptimized_tests)]
macro_rules! __inlined {
    ($($item:item)*) => { $($item)* };
}

impl<T: ?Sized + DropsItself> super::Type<T> {
    pub const __VDSL_DROPS: bool = true;
}

#[allow(drop_bounds, reason = "a field that needs dropping only keeps a struct out of lanes")]
pub trait DropsItself: Drop {}

#[allow(drop_bounds, reason = "as above")]
impl<T: Drop + ?Sized> DropsItself for T {}

/// The inherent constant wins, where its bound holds.
pub trait MayDrop {
    const __VDSL_DROPS: bool = false;
}

impl<T: ?Sized> MayDrop for super::Type<T> {}
