//! The way from an element to a part of it: fields, and indices that the caller supplies.
//!
//! It gives pointers rather than references, because a field of a packed struct cannot be borrowed.

use super::plain::Operand;
use super::sequence::{Sequence, element, element_mut};
use super::varying::Lanes;
use super::witness::Type;
use core::marker::PhantomData;

/// As `&'e P`, but perhaps not aligned.
pub struct At<'e, P: ?Sized>(pub(super) *const P, PhantomData<&'e P>);

/// As `&'e mut P`, but perhaps not aligned.
pub struct AtMut<'e, P: ?Sized>(pub(super) *mut P, PhantomData<&'e mut P>);

/// Stands for the lifetime of the reference that it came with.
pub struct Borrow<'e>(PhantomData<&'e ()>);

#[inline(always)]
pub fn borrowed<R: ?Sized>(root: &R) -> (&R, Borrow<'_>) {
    (root, Borrow(PhantomData))
}

#[inline(always)]
pub fn borrowed_mut<R: ?Sized>(root: &mut R) -> (&mut R, Borrow<'_>) {
    (root, Borrow(PhantomData))
}

/// The `At` or `AtMut` of some fields and elements of what a reference points to.
#[doc(hidden)]
#[macro_export]
macro_rules! __at {
    (const $($place:tt)*) => { $crate::__at!(@const At borrowed $($place)*) };
    (mut $($place:tt)*) => { $crate::__at!(@mut AtMut borrowed_mut $($place)*) };
    // Taking the address of a union's field is safe, and naming it is not.
    (@no_union $place:expr) => { if false { let _ = $place; } };
    (@const At borrowed $root:ident $(.$field:tt)* $([$index:ident] $(.$later:tt)*)*) => {{
        let (root, borrow) = $crate::__private::borrowed($root);
        let pointer = &raw const (*root) $(.$field)* $([$index] $(.$later)*)*;
        $crate::__at!(@no_union (*root) $(.$field)* $([$index] $(.$later)*)*);
        // SAFETY: only fields and indices lead here from the reference, so this could be borrowed for as long.
        unsafe { $crate::__private::At::new(pointer, borrow) }
    }};
    (@mut AtMut borrowed_mut $root:ident $(.$field:tt)* $([$index:ident] $(.$later:tt)*)*) => {{
        let (root, borrow) = $crate::__private::borrowed_mut($root);
        let pointer = &raw mut (*root) $(.$field)* $([$index] $(.$later)*)*;
        $crate::__at!(@no_union (*root) $(.$field)* $([$index] $(.$later)*)*);
        // SAFETY: as above.
        unsafe { $crate::__private::AtMut::new(pointer, borrow) }
    }};
}

impl<'e, P: ?Sized> At<'e, P> {
    /// # Safety
    /// Alignment aside, the pointer must be valid as a reference for as long as the borrow.
    #[inline(always)]
    pub unsafe fn new(pointer: *const P, _: Borrow<'e>) -> Self {
        Self(pointer, PhantomData)
    }

    #[inline(always)]
    pub fn of(reference: &'e P) -> Self {
        Self(reference, PhantomData)
    }
}

impl<'e, A> At<'e, A> {
    /// # Safety
    /// An `A` must be that many references to a `T`.
    #[inline(always)]
    pub(super) unsafe fn behind<T>(self, mut references: usize) -> At<'e, T> {
        let mut pointer = self.0.cast::<T>();
        while references != 0 {
            // SAFETY: the caller's promise.
            (pointer, references) = (unsafe { pointer.cast::<*const T>().read_unaligned() }, references - 1);
        }
        At(pointer, PhantomData)
    }
}

impl<P: Copy> At<'_, P> {
    #[inline(always)]
    pub(super) fn read(self) -> P {
        // SAFETY: the pointer is valid for reads.
        unsafe { self.0.read_unaligned() }
    }
}

impl<'e, P: ?Sized> AtMut<'e, P> {
    /// # Safety
    /// As for [`At::new`], and nothing else may reach the pointee.
    #[inline(always)]
    pub unsafe fn new(pointer: *mut P, _: Borrow<'e>) -> Self {
        Self(pointer, PhantomData)
    }
}

impl<P: Copy> AtMut<'_, P> {
    #[inline(always)]
    pub(super) fn read(&self) -> P {
        // SAFETY: the pointer is valid for reads.
        unsafe { self.0.read_unaligned() }
    }
}

impl<P> AtMut<'_, P> {
    #[inline(always)]
    pub(super) fn write(self, value: P) {
        // SAFETY: the pointer is valid for writes.
        unsafe { self.0.write_unaligned(value) }
    }
}

/// The lane that is here, or that a reference here points to.
#[inline(always)]
pub fn lane<A: Operand<T>, T>(at: At<'_, A>) -> At<'_, T> {
    // SAFETY: an operand is that many references to a `T`.
    unsafe { at.behind(A::REFERENCES.0) }
}

#[inline(always)]
pub fn lane_mut<A: Operand<T>, T>(at: AtMut<'_, A>) -> AtMut<'_, T> {
    const { assert!(A::REFERENCES.0 == 0, "a lane loop cannot store references; store the values") };
    AtMut(at.0.cast(), PhantomData)
}

mod sealed {
    pub trait Sealed {}
}

pub trait Way<E>: sealed::Sealed {
    type Target: ?Sized;

    /// Whether `E` is an array of lanes, and the way is one index. No byte of an `E` is then anything but a lane.
    #[inline(always)]
    fn is_into_lanes(&self) -> bool {
        false
    }

    fn get<'e>(&self, element: &'e E, inner: &[usize]) -> Option<At<'e, Self::Target>>;

    fn get_mut<'e>(&self, element: &'e mut E, inner: &[usize]) -> Option<AtMut<'e, Self::Target>>;

    /// The part of one element.
    #[inline(always)]
    fn of<'e>(&self, slice: &'e [E], index: usize, inner: &[usize]) -> Option<At<'e, Self::Target>> {
        match element(slice, index) {
            Some(element) => self.get(element, inner),
            None => None,
        }
    }
}

/// A way that the macro has written.
pub struct Part<E, P: ?Sized, Get, GetMut> {
    get: Get,
    get_mut: GetMut,
    types: PhantomData<fn(&E) -> &P>,
}

impl<E, P: ?Sized, Get, GetMut> Part<E, P, Get, GetMut> {
    #[inline(always)]
    pub fn new(_elements: Type<E>, get: Get, get_mut: GetMut) -> Self
    where
        Get: for<'e> Fn(&'e E, &[usize]) -> Option<At<'e, P>>,
        GetMut: for<'e> Fn(&'e mut E, &[usize]) -> Option<AtMut<'e, P>>,
    {
        Self { get, get_mut, types: PhantomData }
    }

    /// For a way that is one index, to a lane.
    #[inline(always)]
    pub fn into_lanes(self) -> IntoLanes<Self, E, P>
    where
        E: Sequence<Item: Operand<P>>,
        P: Sized,
    {
        IntoLanes(self, PhantomData)
    }
}

/// A type says what a field would, since LLVM may lose sight of a field.
pub struct IntoLanes<W, E, P>(W, PhantomData<fn(&E) -> &P>);

impl<W, E, P> sealed::Sealed for IntoLanes<W, E, P> {}

impl<W: Way<E, Target = P>, E: Sequence<Item: Operand<P>>, P> Way<E> for IntoLanes<W, E, P> {
    type Target = P;

    #[inline(always)]
    fn is_into_lanes(&self) -> bool {
        const { E::IS_ARRAY && <E::Item as Operand<P>>::REFERENCES.0 == 0 }
    }

    #[inline(always)]
    fn get<'e>(&self, element: &'e E, inner: &[usize]) -> Option<At<'e, P>> {
        self.0.get(element, inner)
    }

    #[inline(always)]
    fn get_mut<'e>(&self, element: &'e mut E, inner: &[usize]) -> Option<AtMut<'e, P>> {
        self.0.get_mut(element, inner)
    }
}

#[inline(always)]
pub fn target_of<E, W: Way<E>>(_elements: Type<E>, _way: &W) -> Type<W::Target> {
    Type::NEW
}

impl<E, P: ?Sized, Get, GetMut> sealed::Sealed for Part<E, P, Get, GetMut> {}

impl<E, P: ?Sized, Get, GetMut> Way<E> for Part<E, P, Get, GetMut>
where
    Get: for<'e> Fn(&'e E, &[usize]) -> Option<At<'e, P>>,
    GetMut: for<'e> Fn(&'e mut E, &[usize]) -> Option<AtMut<'e, P>>,
{
    type Target = P;

    #[inline(always)]
    fn get<'e>(&self, element: &'e E, inner: &[usize]) -> Option<At<'e, P>> {
        (self.get)(element, inner)
    }

    #[inline(always)]
    fn get_mut<'e>(&self, element: &'e mut E, inner: &[usize]) -> Option<AtMut<'e, P>> {
        (self.get_mut)(element, inner)
    }
}

/// The way to the whole element.
pub struct Itself;

impl sealed::Sealed for Itself {}

impl<E> Way<E> for Itself {
    type Target = E;

    #[inline(always)]
    fn get<'e>(&self, element: &'e E, _: &[usize]) -> Option<At<'e, E>> {
        Some(At::of(element))
    }

    #[inline(always)]
    fn get_mut<'e>(&self, element: &'e mut E, _: &[usize]) -> Option<AtMut<'e, E>> {
        Some(AtMut(element, PhantomData))
    }
}

/// A way to a value that has turned out to be a number.
pub(super) struct AsLeaf<'a, T, W>(pub Type<T>, pub &'a W);

impl<T, W> sealed::Sealed for AsLeaf<'_, T, W> {}

impl<E, T: Lanes, W: Way<E, Target = T::Scalar>> Way<E> for AsLeaf<'_, T, W> {
    type Target = T::Leaf;

    #[inline(always)]
    fn get<'e>(&self, element: &'e E, inner: &[usize]) -> Option<At<'e, T::Leaf>> {
        assert!(T::IS_LANE);
        Some(At(self.1.get(element, inner)?.0.cast(), PhantomData))
    }

    #[inline(always)]
    fn get_mut<'e>(&self, element: &'e mut E, inner: &[usize]) -> Option<AtMut<'e, T::Leaf>> {
        assert!(T::IS_LANE);
        Some(AtMut(self.1.get_mut(element, inner)?.0.cast(), PhantomData))
    }
}

/// The way to a slice inside an element, with the type of that slice's elements and its extent.
#[inline(always)]
pub fn rows<E, P, X, Get>(_elements: Type<E>, get: Get) -> (Get, Type<P>, Type<X>)
where
    Get: for<'e> Fn(&'e E, &[usize]) -> Option<(&'e [P], Type<X>)>,
{
    (get, Type::NEW, Type::NEW)
}

/// The slice inside one element.
#[inline(always)]
pub fn row<'e, E, P, X>(
    get: &impl Fn(&'e E, &[usize]) -> Option<(&'e [P], Type<X>)>,
    slice: &'e [E],
    index: usize,
    inner: &[usize],
) -> Option<&'e [P]> {
    Some(get(element(slice, index)?, inner)?.0)
}

/// As `rows`, for those that are stored to.
#[inline(always)]
pub fn rows_mut<E, P, Get: for<'e> Fn(&'e mut E, &[usize]) -> Option<&'e mut [P]>>(
    _: Type<E>,
    _: Type<P>,
    get: Get,
) -> Get {
    get
}

/// As `row`, to store to. One that is missing has no elements.
#[inline(always)]
pub fn row_mut<'e, E, P>(
    get: &impl Fn(&'e mut E, &[usize]) -> Option<&'e mut [P]>,
    slice: &'e mut [E],
    index: usize,
    inner: &[usize],
) -> &'e mut [P] {
    element_mut(slice, index).and_then(|element| get(element, inner)).unwrap_or_default()
}
