//! How a call finds a marked method's vector form: through hidden *twins* of the method, which rustc looks up on a value
//! of the receiver's type. None of this does anything when it runs.

use super::call::Builtin;
use super::copied::Unheld;
use super::operators::Pair;
use super::passed::{Passed, in_lanes};
use super::proofs::Probed;
use super::varying::Lanes;
use super::witness::Type;
use crate::lane::AnyLane;
use core::marker::PhantomData;

/// The type of a receiver as it is `Written`, and the one that its method `Takes`. The caller has rustc prove that no other
/// method of the name lies between them.
pub struct Route<Written: ?Sized, Takes: ?Sized>(PhantomData<Pair<Written, Takes>>);

#[inline(always)]
pub fn route<Written: ?Sized, Takes: ?Sized>(_: Type<Written>, _: Type<Takes>) -> Route<Written, Takes> {
    Route(PhantomData)
}

impl<Written: ?Sized, Takes> Route<Written, Takes> {
    #[inline(always)]
    pub fn in_lanes<K>(self, kind: K) -> Passed<Takes, K> {
        in_lanes(Type::NEW, kind)
    }
}

// An inherent method, where its bound holds, wins over a trait's.

impl<T> Type<Unheld<T>> {
    pub fn __vdsl_sample(self) -> Builtin {
        Builtin
    }

    /// A generic type is held as the marked trait whose method is called on it says.
    #[inline(always)]
    pub fn __vdsl_or_way<W: Way<Unheld<T>>>(self, _: Type<W>) -> Type<W::Held> {
        Type::NEW
    }
}

/// What a trait's twin gives, or `()` if there is none.
pub trait Way<Otherwise> {
    type Held;
}

impl<Otherwise> Way<Otherwise> for () {
    type Held = Otherwise;
}

impl<Otherwise, H> Way<Otherwise> for Type<H> {
    type Held = H;
}

#[diagnostic::on_unimplemented(
    message = "a lane loop cannot call this method, because another of its name comes before the marked one",
    note = "mark that one `#[vkernel(elemental)]` too, or name the marked one as `Type::name(..)`"
)]
pub trait IsProbed {}

#[diagnostic::do_not_recommend]
impl IsProbed for Probed {}

pub fn is_probed(_: impl IsProbed) {}

impl super::proofs::Receiver<true> for Probed {}
#[cfg(not(feature = "std"))]
impl super::proofs::Receiver<false> for Probed {}

pub trait AnyWay<H: Lanes>: Sized {
    #[inline(always)]
    fn __vdsl_sample(self) -> H::Scalar {
        H::example()
    }

    #[inline(always)]
    fn __vdsl_or_way<Other>(self, _: Other) -> Self {
        self
    }
}

impl<H: Lanes> AnyWay<H> for Type<H> {}

impl<T: AnyLane> Type<T> {
    #[inline(always)]
    pub fn __vdsl_unless_primitive<A: ?Sized>(self, _: Type<A>) -> Type<Unheld<()>> {
        Type::NEW
    }

    pub fn __vdsl_if_primitive<A: ?Sized>(self, written: Type<A>) -> Type<A> {
        written
    }
}

impl Type<Probed> {
    pub fn __vdsl_is_unhidden<const CALLED: u64, const NAME: u64>(self, _: impl Hider) {}
}

impl Type<Unheld<()>> {
    pub fn __vdsl_is_unhidden<const CALLED: u64, const NAME: u64>(self, _: impl Hider) {}
}

pub trait AnyReceiver: Sized {
    #[inline(always)]
    fn __vdsl_unless_primitive<A: ?Sized>(self, written: Type<A>) -> Type<A> {
        written
    }

    fn __vdsl_if_primitive<A: ?Sized>(self, _: Type<A>) -> Type<Probed> {
        Type::NEW
    }

    /// `Self::name` is not the trait's function, so it must have twins of its own if it is the one that is called.
    #[inline(always)]
    fn __vdsl_is_unhidden<const CALLED: u64, const NAME: u64>(self, hider: impl Hider) {
        hider.check::<CALLED, NAME>();
    }
}

impl<T: ?Sized> AnyReceiver for Type<T> {}

/// What an inherent function that hides a marked trait's is.
pub trait Hider: Sized {
    const IS_MARKED: bool;

    #[inline(always)]
    fn check<const CALLED: u64, const NAME: u64>(self) {
        const {
            assert!(
                Self::IS_MARKED || CALLED != NAME,
                "a method of a marked trait is hidden by the type's own of that name; mark that one \
                 `#[vkernel(elemental)]` too, or rename it"
            )
        };
    }
}

pub struct IsMarked<const MARKED: bool>;

impl<const MARKED: bool> Hider for IsMarked<MARKED> {
    const IS_MARKED: bool = MARKED;
}

impl<A: ?Sized> Pair<A, A> {
    #[inline(always)]
    pub fn __vdsl_if_other(self) -> Type<Probed> {
        Type::NEW
    }
}

pub trait AnyPair<A: ?Sized>: Sized {
    #[inline(always)]
    fn __vdsl_if_other(self) -> Type<A> {
        Type::NEW
    }
}

impl<A: ?Sized, R: ?Sized> AnyPair<A> for Pair<A, R> {}

/// How a marked trait holds a type whose impl is not marked. It is an error to ask.
pub fn unmarked<T>() -> Type<Unheld<T>> {
    const {
        assert!(
            size_of::<Type<T>>() != 0,
            "a lane loop calls a marked trait's method on this type, so mark that impl `#[vkernel(elemental)]` too"
        )
    };
    Type::NEW
}

/// What a trait's name means as a macro when it is not marked. A marked one's adds the twins to an impl.
#[doc(hidden)]
#[macro_export]
macro_rules! __unmarked_trait {
    ([$($error:tt)*] $($rest:tt)*) => { $($error)* };
}

/// The twin of an impl as a whole, given each method's name, the name of its `Marked` twin, its code, and whether the
/// primitives have one of its name, whose calls never come here. Where the type can be named, it is probed in a module
/// that has no traits in scope, since another trait's method of the same name would be ambiguous.
#[doc(hidden)]
#[macro_export]
macro_rules! __way_of_impl {
    (@with $($checks:tt)*) => {
        #[inline(always)]
        fn __vdsl_way<const CALLED: ::core::primitive::u64>() -> $crate::__private::Type<impl $crate::__private::Lanes<Scalar = Self>>
        where
            for<'any> Self: ::core::marker::Sized,
        {
            use $crate::__private::methods::*;
            $($checks)*
            $crate::__private::Type::<Self>::NEW.__vdsl_opened()
        }
    };
    (@check $This:ty, $Trait:path, $name:ident $marked:ident $code:literal $is_primitives:tt) => {
        let other = $crate::__private::pair(
            $crate::__private::Type::of_value(<$This>::$name),
            $crate::__private::Type::of_value(<$This as $Trait>::$name),
        )
        .__vdsl_if_other();
        $crate::__way_of_impl!(@unless $is_primitives $This, other).__vdsl_is_unhidden::<CALLED, $code>(<$This>::$marked());
    };
    (@unless true $This:ty, $other:ident) => { $crate::__private::Type::<$This>::NEW.__vdsl_unless_primitive($other) };
    (@unless false $This:ty, $other:ident) => { $other };
    (generic $Trait:path, $($name:ident $marked:ident $code:literal $is_primitives:tt;)*) => {
        $crate::__way_of_impl! { @with $($crate::__way_of_impl!(@check Self, $Trait, $name $marked $code $is_primitives);)* }
    };
    (concrete $Self:ty, $($name:ident $marked:ident $code:literal $is_primitives:tt;)*) => {
        $crate::__way_of_impl! {
            @with
            #[no_implicit_prelude]
            mod __probe {
                use $crate::__private::probing::*;

                pub(super) struct Tag;
                pub(super) trait Names {
                    type This: ?::core::marker::Sized;
                }

                trait Probe {
                    $(
                        fn $name() {}
                        fn $marked() -> $crate::__private::IsMarked<false> { $crate::__private::IsMarked }
                    )*
                }
                impl<T: ?::core::marker::Sized> Probe for T {}

                // Outside an `impl` of its own, the enclosing one's trait would be in scope.
                impl Tag {
                    pub(super) fn check<const CALLED: ::core::primitive::u64>() {
                        $($crate::__way_of_impl!(@check <Tag as Names>::This, Probe, $name $marked $code $is_primitives);)*
                    }
                }
            }
            impl __probe::Names for __probe::Tag {
                type This = $Self;
            }
            __probe::Tag::check::<CALLED>();
        }
    };
}
