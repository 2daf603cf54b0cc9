//! The one trait that gives a type its varying form: a vector for each number in it.

use super::mix::Mix;
use super::plain::{Never, Nothing};
use super::transposed::{self, is_transposed};
use super::way::At;
use super::witness::Type;
use crate::backend::Backend;
use crate::lane::{AnyLane, Lane};
use crate::vector::Vector;
use core::any::TypeId;
use core::mem::MaybeUninit;

/// A *lane value*: a number or a `bool`, or tuples, arrays, structs and enums of them. Its numbers are its *leaves*. An
/// enum has a tag, which comes first, and the fields of all its variants.
///
/// # Safety
/// It may be duplicated by copying its bytes, unless it needs dropping. The constants, `has_elements` and `store_to` do as they say.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` in lanes",
    label = "expected a number, a `bool`, or a tuple, array, `Option`, marked struct or marked enum of them",
    note = "mark a struct or an enum `#[vkernel(elemental)]`; choose a slice or a `Vec` before the loop"
)]
pub unsafe trait Numbers: Sized + 'static {
    type Vectors<B: Backend, const N: usize>: Copy + 'static;
    type First: AnyLane;
    const COUNT: usize;
    /// The bytes that are leaves in every value. If those are all its bytes, any leaves make a value.
    const LEAF_BYTES: usize;
    /// The size of its largest leaf, if each lies in memory at a multiple of its size, and else `usize::MAX`.
    const WORD: usize;
    /// Whether it is `First`, and `Vectors` a `Vector` of that.
    const IS_PRIMITIVE: bool = false;
    /// Of an array.
    const LEN: usize = 0;
    /// Of an enum.
    const VARIANTS: usize = 0;

    /// A value of the variant with this number, or of any other.
    fn sample(variant: usize) -> Self;

    fn zeros<B: Backend, const N: usize>(b: B) -> Self::Vectors<B, N>;

    fn repeated<B: Backend, const N: usize>(b: B, value: &Self) -> Self::Vectors<B, N>;

    fn blend<B: Backend, const N: usize>(
        how: impl Mix<B, N>,
        then: Self::Vectors<B, N>,
        otherwise: Self::Vectors<B, N>,
    ) -> Self::Vectors<B, N>;

    fn in_lane<B: Backend, const N: usize>(values: &Self::Vectors<B, N>, lane: usize) -> Self;

    /// The vectors of a field, if they are a `V`. A name is a position or a hash, and a struct is variant 0.
    #[inline(always)]
    fn field<const NAME: u64, V: 'static, B: Backend, const N: usize>(
        _values: &mut Self::Vectors<B, N>,
        _variant: u64,
    ) -> Option<&mut V> {
        None
    }

    /// Whether its vectors are a `[V; LEN]`.
    #[inline(always)]
    fn has_elements<V: 'static, B: Backend, const N: usize>() -> bool {
        false
    }

    fn first<B: Backend, const N: usize>(values: &mut Self::Vectors<B, N>) -> Option<&mut Vector<B, Self::First, N>>;

    /// # Safety
    /// Each record must have a `Self` at `offset`, aligned or not. If `is_transposed` holds, these are their columns.
    unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(
        b: B,
        records: *const [R; N],
        offset: usize,
    ) -> Self::Vectors<B, N>;

    /// Writes a `Self` at `offset` in each record.
    ///
    /// # Safety
    /// The records must have room for one there, be aligned, and have been zeroed. They may be columns, as above.
    unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(
        b: B,
        values: Self::Vectors<B, N>,
        records: *mut [R; N],
        offset: usize,
    );
}

inlined! {
    /// The value if it is a `V`, which LLVM sees.
    pub fn cast<Found: Copy + 'static, V: Copy + 'static>(mut value: Found) -> Option<V> {
        let Some(value) = cast_mut(&mut value) else { return None };
        Some(*value)
    }

    pub fn cast_mut<Found: 'static, V: 'static>(value: &mut Found) -> Option<&mut V> {
        // SAFETY: the two types are one.
        if is_same::<Found, V>() { Some(unsafe { &mut *(value as *mut Found).cast() }) } else { None }
    }
}

#[inline(always)]
pub(super) fn is_same<A: 'static, B: 'static>() -> bool {
    let is_alike = const { size_of::<A>() == size_of::<B>() };
    is_alike && TypeId::of::<A>() == TypeId::of::<B>()
}

#[inline(always)]
pub fn read<T: Numbers>(at: At<T>) -> T {
    const { assert!(!core::mem::needs_drop::<T>(), "a lane value cannot implement `Drop`") };
    // SAFETY: the pointer is valid for reads, and the value may be duplicated.
    unsafe { at.0.read_unaligned() }
}

#[cfg_attr(not(unoptimized_tests), inline(always))]
pub(super) fn to_array<B: Backend, T: Numbers, const N: usize>(b: B, values: T::Vectors<B, N>) -> [T; N] {
    let mut array = MaybeUninit::<[T; N]>::uninit();
    // SAFETY: every element is written.
    unsafe {
        transposed::store::<B, T, N>(b, values, array.as_mut_ptr());
        array.assume_init()
    }
}

/// Whether a leaf of each record is moved by shuffles.
const fn shuffles<B: Backend, T: Lane, R: Numbers, const N: usize>() -> bool {
    R::LEAF_BYTES == size_of::<R>() && Vector::<B, T, N>::shuffles::<R>()
}

// SAFETY: a lane type is `Copy`, and is its one leaf.
#[diagnostic::do_not_recommend]
unsafe impl<T: AnyLane> Numbers for T {
    type Vectors<B: Backend, const N: usize> = Vector<B, T, N>;
    type First = T;
    const COUNT: usize = 1;
    const LEAF_BYTES: usize = T::BYTES;
    const WORD: usize = if align_of::<T>() == T::BYTES { T::BYTES } else { usize::MAX };
    const IS_PRIMITIVE: bool = true;

    inlined! {
        fn sample(_: usize) -> T {
            T::default()
        }

        fn zeros<B: Backend, const N: usize>(b: B) -> Vector<B, T, N> {
            Vector::zero(b)
        }

        fn repeated<B: Backend, const N: usize>(b: B, value: &T) -> Vector<B, T, N> {
            Vector::splat(b, *value)
        }

        fn blend<B: Backend, const N: usize>(how: impl Mix<B, N>, then: Vector<B, T, N>, otherwise: Vector<B, T, N>) -> Vector<B, T, N> {
            how.mix(then, otherwise)
        }

        fn in_lane<B: Backend, const N: usize>(values: &Vector<B, T, N>, lane: usize) -> T {
            values.pick(lane)
        }

        fn first<B: Backend, const N: usize>(values: &mut Vector<B, T, N>) -> Option<&mut Vector<B, T, N>> {
            Some(values)
        }

        unsafe fn load_from<B: Backend, R: Numbers, const N: usize>(b: B, records: *const [R; N], offset: usize) -> Vector<B, T, N> {
            // SAFETY: the caller's promise. Records without padding are lanes throughout.
            unsafe {
                if const { is_transposed::<B, R, N>() } {
                    return transposed::leaf(b, records, offset);
                }
                let records = &*records;
                if const { size_of::<R>() == T::BYTES && align_of::<R>() >= align_of::<T>() } {
                    return Vector::load(b, &*records.as_ptr().cast::<[T; N]>());
                }
                if const { shuffles::<B, T, R, N>() } && offset.is_multiple_of(T::BYTES) {
                    return Vector::load_field_in_memory(b, records, offset / T::BYTES);
                }
                let mut lanes = [T::default(); N];
                each_lane!(k => lanes[k] = (&raw const records[k]).byte_add(offset).cast::<T>().read_unaligned());
                Vector::load(b, &lanes)
            }
        }

        unsafe fn store_to<B: Backend, R: Numbers, const N: usize>(_: B, values: Vector<B, T, N>, records: *mut [R; N], offset: usize) {
            // SAFETY: as above, and zeros are leaves.
            unsafe {
                if const { is_transposed::<B, R, N>() } {
                    return transposed::set_leaf(values, records, offset);
                }
                if const { size_of::<R>() == T::BYTES && align_of::<R>() >= align_of::<T>() } {
                    return values.store(&mut *records.cast::<[T; N]>());
                }
                if const { shuffles::<B, T, R, N>() } && offset.is_multiple_of(T::BYTES) {
                    return values.store_field(&mut *records, offset / T::BYTES, None, false);
                }
                let lanes = values.to_array();
                each_lane!(k => records.cast::<R>().add(k).byte_add(offset).cast::<T>().write_unaligned(lanes[k]));
            }
        }
    }
}

mod sealed {
    pub struct References(pub usize);
}

/// `Numbers`, or a reference to some. If it is neither, `T` is unknown and draws no more errors.
#[diagnostic::on_unimplemented(
    message = "a lane loop cannot hold `{Self}` in lanes",
    label = "expected a number, a `bool`, or a tuple, array, `Option`, marked struct or marked enum of them",
    note = "mark a struct or an enum `#[vkernel(elemental)]`; choose a slice or a `Vec` before the loop"
)]
pub trait Holds<T> {
    /// How many references lead to the value. Its type seals the trait.
    const REFERENCES: sealed::References;

    fn held(&self) -> T;
}

macro_rules! holders {
    ($($count:literal: $Holder:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Numbers> Holds<T> for $Holder {
            const REFERENCES: sealed::References = sealed::References($count);

            #[inline(always)]
            fn held(&self) -> T {
                read(At::<T>::of(self))
            }
        }
    )*};
}
holders!(0: T, 1: &T, 1: &mut T, 2: &&T, 2: &&mut T);

#[diagnostic::do_not_recommend]
impl<A: Nothing + ?Sized> Holds<Never> for A {
    const REFERENCES: sealed::References = sealed::References(0);

    fn held(&self) -> Never {
        unreachable!()
    }
}

#[inline(always)]
pub fn numbers<T>(holder: &impl Holds<T>) -> T {
    holder.held()
}

/// The value that is here, or that a reference here points to.
#[inline(always)]
pub fn numbers_at<A: Holds<T>, T>(at: At<'_, A>) -> At<'_, T> {
    // SAFETY: a holder is that many references to a `T`.
    unsafe { at.behind(A::REFERENCES.0) }
}

/// Compiles only for a lane value, or a reference to one.
pub fn is_numbers<A: Holds<T> + ?Sized, T>(_: Type<A>) {}
