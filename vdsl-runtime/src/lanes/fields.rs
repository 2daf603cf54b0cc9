//! Takes lane values apart and puts them together. The macro does not know their types, so it names a part and the type
//! that rustc has found for it, and LLVM sees that the two agree.

use super::arguments::{Argument, Line, Strides};
use super::mix::Chosen;
use super::numbers::{Numbers, cast};
use super::varying::{Lanes, Vectors, present};
use super::witness::Type;
use crate::backend::Backend;
use crate::backend::portable::Portable;
use crate::lane::{AnyLane, Lane, Primitive};
use crate::vector::{Mask, Vector};

/// An index into an array in lanes: one for all of them, or a vector. It is in bounds wherever a lane is active.
pub trait Position<B: Backend, const N: usize>: Copy {
    fn read<A: Numbers, E: Numbers>(self, b: B, elements: &[E::Vectors<B, N>]) -> E::Vectors<B, N>;
    fn write<A: Numbers, E: Numbers>(self, elements: &mut [E::Vectors<B, N>], value: E::Vectors<B, N>);
}

impl<B: Backend, const N: usize> Position<B, N> for usize {
    inlined! {
        fn read<A: Numbers, E: Numbers>(self, b: B, elements: &[E::Vectors<B, N>]) -> E::Vectors<B, N> {
            if self < elements.len() { elements[self] } else { E::zeros(b) }
        }

        fn write<A: Numbers, E: Numbers>(self, elements: &mut [E::Vectors<B, N>], value: E::Vectors<B, N>) {
            if self < elements.len() {
                elements[self] = value;
            }
        }
    }
}

impl<B: Backend, I: Lane, const N: usize> Position<B, N> for Vector<B, I, N> {
    inlined! {
        fn read<A: Numbers, E: Numbers>(self, b: B, elements: &[E::Vectors<B, N>]) -> E::Vectors<B, N> {
            // An array in lanes has at most 256 elements.
            let (indices, mut value) = (self.cast::<<A::First as Primitive>::Unsigned>(), E::zeros(b));
            unrolled_long!(k < A::LEN => value = E::blend(Chosen(indices.simd_eq(indices.like_raw(k as u64))), elements[k], value));
            value
        }

        fn write<A: Numbers, E: Numbers>(self, elements: &mut [E::Vectors<B, N>], value: E::Vectors<B, N>) {
            let indices = self.cast::<<A::First as Primitive>::Unsigned>();
            unrolled_long!(k < A::LEN => elements[k] = E::blend(Chosen(indices.simd_eq(indices.like_raw(k as u64))), value, elements[k]));
        }
    }
}

impl<B: Backend, I: Lane, A: Strides, const N: usize, const OWN: i64, const FACTORS: u64, const SHARED: u8>
    Position<B, N> for Line<Vector<B, I, N>, I, A, OWN, FACTORS, SHARED>
{
    inlined! {
        fn read<W: Numbers, E: Numbers>(self, b: B, elements: &[E::Vectors<B, N>]) -> E::Vectors<B, N> {
            match () {
                () if const { matches!(Self::STRIDE, Some(0)) } => Position::<B, N>::read::<W, E>(self.1.lane_cast::<usize>(), b, elements),
                () => self.0.read::<W, E>(b, elements),
            }
        }

        fn write<W: Numbers, E: Numbers>(self, elements: &mut [E::Vectors<B, N>], value: E::Vectors<B, N>) {
            match () {
                () if const { matches!(Self::STRIDE, Some(0)) } => Position::<B, N>::write::<W, E>(self.1.lane_cast::<usize>(), elements, value),
                () => self.0.write::<W, E>(elements, value),
            }
        }
    }
}

/// `self` stands for the whole, and `Type<P>` for the part.
impl<T: Lanes> Type<T> {
    inlined! {
        pub fn field<const NAME: u64, P: Lanes, B: Backend, const N: usize>(self, _: Type<P>, b: B, whole: T::Varying<B, N>, variant: u64) -> P::Varying<B, N> {
            P::close(b, *present(T::Numbers::field::<NAME, _, B, N>(&mut T::open(b, whole), variant)))
        }

        pub fn with_field<const NAME: u64, P: Lanes, B: Backend, const N: usize>(self, _: Type<P>, b: B, whole: T::Varying<B, N>, variant: u64, part: P::Varying<B, N>) -> T::Varying<B, N> {
            if const { T::IS_SERIAL } {
                return whole;
            }
            let mut whole = T::open(b, whole);
            *present(T::Numbers::field::<NAME, _, B, N>(&mut whole, variant)) = P::open(b, part);
            T::close(b, whole)
        }

        /// The length of an array whose elements are held as `V`s. Any other type panics.
        fn count<V: 'static, B: Backend, const N: usize>(self) -> usize {
            present(if !T::IS_SERIAL && T::Numbers::has_elements::<V, B, N>() { Some(T::Numbers::LEN) } else { None })
        }

        fn elements_mut<V: 'static, B: Backend, const N: usize>(self, array: &mut T::Varying<B, N>) -> &mut [V] {
            // SAFETY: what is not serial is held as its vectors, which are that many `V`s.
            unsafe { core::slice::from_raw_parts_mut((&raw mut *array).cast(), self.count::<V, B, N>()) }
        }

        /// An array is borrowed here, and changed in place, so that one that stays in memory is not copied.
        pub fn element<P: Lanes, B: Backend, const N: usize>(self, _: Type<P>, b: B, array: &T::Varying<B, N>, index: impl Position<B, N>) -> P::Varying<B, N> {
            // SAFETY: as above.
            let elements = unsafe { core::slice::from_raw_parts((&raw const *array).cast(), self.count::<Vectors<P::Numbers, B, N>, B, N>()) };
            P::close(b, index.read::<T::Numbers, P::Numbers>(b, elements))
        }

        pub fn set_element<P: Lanes, B: Backend, const N: usize>(self, _: Type<P>, b: B, array: &mut T::Varying<B, N>, index: impl Position<B, N>, part: P::Varying<B, N>) {
            index.write::<T::Numbers, P::Numbers>(self.elements_mut::<_, B, N>(array), P::open(b, part));
        }

        pub fn repeat<P: Lanes, B: Backend, const N: usize>(self, _: Type<P>, b: B, part: P::Varying<B, N>) -> T::Varying<B, N> {
            let mut array = T::zero(b);
            let elements = self.elements_mut::<_, B, N>(&mut array);
            unrolled_long!(k < T::Numbers::LEN => elements[k] = P::open(b, part));
            array
        }

        pub fn pack<P: Lanes, B: Backend, const N: usize, const LEN: usize>(self, _: Type<P>, b: B, parts: [P::Varying<B, N>; LEN]) -> T::Varying<B, N> {
            const { assert!(LEN == T::Numbers::LEN, "a lane loop cannot choose between slices; choose one before the loop") };
            let mut array = T::zero(b);
            let elements = self.elements_mut::<_, B, N>(&mut array);
            unrolled_long!(k < LEN => elements[k] = P::open(b, parts[k]));
            array
        }

        /// The little-endian bytes of each lane.
        pub fn bytes<B: Backend, U: Lane, const N: usize>(self, number: Vector<B, U, N>) -> T::Varying<B, N> {
            let mut array = T::zero(number.backend());
            let bytes = self.elements_mut::<Vector<B, u8, N>, B, N>(&mut array);
            unrolled_long!(k < T::Numbers::LEN => bytes[k] = number.byte(k as u32));
            array
        }

        /// The variant with this tag, with zeros in its fields.
        pub fn variant<B: Backend, const N: usize>(self, b: B, tag: u64) -> T::Varying<B, N> {
            let mut whole = T::Numbers::zeros(b);
            if const { T::Numbers::VARIANTS != 0 } && let Some(tags) = T::Numbers::first::<B, N>(&mut whole) {
                *tags = tags.like_raw(tag);
            }
            T::close(b, whole)
        }

        pub fn is_variant<M: Lane, B: Backend, const N: usize>(self, b: B, whole: T::Varying<B, N>, tag: u64) -> Mask<B, M, N> {
            match T::Numbers::first::<B, N>(&mut T::open(b, whole)) {
                Some(tags) if const { T::Numbers::VARIANTS != 0 } => tags.simd_eq(tags.like_raw(tag)).resize(),
                _ => Mask::splat(b, true),
            }
        }

        pub fn leaf_type(self) -> Type<T::Leaf> {
            Type::NEW
        }

        /// A number itself, an enum's discriminant, or what is in a `Wrapping`. Of any other value, it is not used.
        pub fn as_lanes<L: Lane, B: Backend, const N: usize>(self, b: B, whole: T::Varying<B, N>) -> Vector<B, L, N> {
            if let Some(first) = T::Numbers::first::<B, N>(&mut T::open(b, whole)) && let Some(lanes) = cast(*first) {
                return lanes;
            }
            Vector::zero(b)
        }

        /// As `as_lanes`, for a value from before the loop.
        pub fn as_lane<L: Lane>(self, _: Type<L>, value: &Option<T::Scalar>) -> L {
            let Some(Some(value)) = value.as_ref().map(T::as_numbers) else { return L::default() };
            Type::<T::Numbers>::NEW.as_lanes::<L, Portable, 1>(Portable, T::Numbers::repeated(Portable, value)).lane(0)
        }

        /// The opposite of `as_lanes`, which also takes the tuple of a value's vectors.
        pub fn of_lanes<V: Copy + 'static, B: Backend, const N: usize>(self, b: B, lanes: V) -> T::Varying<B, N> {
            if let Some(whole) = cast::<V, Vectors<T::Numbers, B, N>>(lanes) {
                return T::close(b, whole);
            }
            let mut whole = T::Numbers::zeros(b);
            if const { T::LEAVES == 1 } && let (Some(first), Some(lanes)) = (T::Numbers::first::<B, N>(&mut whole), cast(lanes)) {
                *first = lanes;
            }
            T::close(b, whole)
        }
    }
}

impl<T: Numbers> Type<T> {
    /// The tag of the variant that passes a test. LLVM finds it, and so no name of a variant is believed.
    #[inline(always)]
    pub fn __vdsl_tag(self, test: impl Fn(&T) -> bool) -> u64 {
        let mut tag = 0;
        unrolled_long!(k < T::VARIANTS => if test(&T::sample(k)) {
            tag = self.as_lane(Type::<T::First>::NEW, &Some(T::sample(k))).to_raw()
        });
        tag
    }
}

impl<T: Measured + ?Sized> Type<T> {
    pub fn __vdsl_if_array(self) -> Self {
        self
    }
}

pub trait AnyParts<T: ?Sized>: Sized {
    fn __vdsl_if_array(self) -> Type<[(); 0]> {
        Type::NEW
    }

    #[inline(always)]
    fn __vdsl_tag(self, _: impl Fn(&T) -> bool) -> u64 {
        0
    }
}

impl<T: ?Sized> AnyParts<T> for Type<T> {}

/// Ties the witness of a lane to a part that may be a reference to one.
pub fn is_operand<T: AnyLane>(_: Type<T>, _: Type<impl super::plain::Operand<T>>) {}

#[diagnostic::on_unimplemented(
    message = "a lane loop has ranges only of numbers and `char`s, and not of `{Self}`",
    note = "compare with the bounds"
)]
pub trait Ordinal {}

#[diagnostic::do_not_recommend]
impl<T: AnyLane> Ordinal for T {}
#[diagnostic::do_not_recommend]
impl Ordinal for char {}

pub fn is_ordinal<T: Ordinal>(_: Type<T>) {}

#[diagnostic::on_unimplemented(
    message = "only a number or a `char` can be compared with the last one that differed, and not `{Self}`",
    label = "equal values of this type might not be the same",
    note = "keep the value in every iteration, and compare it with the one before"
)]
pub trait Repeatable {}

#[diagnostic::do_not_recommend]
impl<T: Ordinal> Repeatable for T {}

pub fn is_repeatable<T: Repeatable>(_: Type<T>) {}

#[diagnostic::on_unimplemented(
    message = "the length of `{Self}` could differ from lane to lane",
    label = "what is indexed here, measured or looped over must be the same in all lanes, or an array",
    note = "keep the lengths of rows in a slice of their own, and write the type of rows that are stored to, as in `let rows: &mut [Vec<f32>] = ..`; for a struct, use its fields or a marked method"
)]
pub trait Measured {
    const LEN: usize;
}

impl<T, const N: usize> Measured for [T; N] {
    const LEN: usize = N;
}

#[inline(always)]
pub fn array_length<A: Measured + ?Sized>(_: Type<A>) -> usize {
    A::LEN
}

#[inline(always)]
pub fn at_most<const COPIES: usize, A: Measured + ?Sized>(_: Type<A>) {
    const {
        assert!(
            A::LEN <= COPIES,
            "an inner loop that stores is unrolled, and this array is too long for that unless its type is written with a literal length"
        )
    };
}
