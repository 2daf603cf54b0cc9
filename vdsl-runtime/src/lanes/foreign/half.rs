//! `half::f16` and `half::bf16`, which lanes hold as their bits and compute with as `f32`, as that crate does.

use super::names::*;
use super::{Converted, Difference, Negated, Product, Quotient, Sum, converted};
use crate::lane::AnyLane;
use ::half::{bf16, f16};

macro_rules! halves {
    ($($Half:ident $Twins:ident $widen:ident $narrow:ident;)*) => {$(
        impl crate::lanes::marked::Converted for $Half {
            type Flat = u16;
            const VARIANTS: usize = 0;

            #[inline(always)]
            fn flat(self) -> u16 {
                self.to_bits()
            }

            #[inline(always)]
            fn of_flat(bits: u16) -> Self {
                Self::from_bits(bits)
            }
        }

        crate::__converted!([] $Half where []; |_| 0);

        #[diagnostic::do_not_recommend]
        impl<const TRAIT: u8> Derived<TRAIT> for $Half {}

        #[diagnostic::do_not_recommend]
        impl<const ORDERS: bool> Compares<ORDERS> for $Half {
            inlined! {
                fn compare<B: Backend, M: AnyLane, const N: usize, K: RunKind>(step: &mut Step<B, N, K>, a: Self::Vectors<B, N>, b: Self::Vectors<B, N>, order: &mut Order<B, M, N>) -> Option<()> {
                    <f32 as Compares<ORDERS>>::compare(step, a.$widen(), b.$widen(), order)
                }
            }
        }

        formulas! {
            [] Sum, 4, |a: $Half, b: $Half| -> $Half { (a.$widen() + b.$widen()).$narrow() }
            [] Difference, 4, |a: $Half, b: $Half| -> $Half { (a.$widen() - b.$widen()).$narrow() }
            [] Product, 4, |a: $Half, b: $Half| -> $Half { (a.$widen() * b.$widen()).$narrow() }
            [] Quotient, 4, |a: $Half, b: $Half| -> $Half { (a.$widen() / b.$widen()).$narrow() }
            [] Negated, 1, |a: $Half, _: ()| -> $Half { a ^ a.like_raw(0x8000) }
            [] Converted<u16>, 0, |a: $Half, _: ()| -> u16 { a }
            [] Converted<f32>, 1, |a: $Half, _: ()| -> f32 { a.$widen() }
            [] Converted<f64>, 2, |a: $Half, _: ()| -> f64 { a.$widen().cast() }
            [] Converted<$Half>, 0, |a: u16, _: ()| -> $Half { a }
            [] Converted<$Half>, 1, |a: f32, _: ()| -> $Half { a.$narrow() }
            [] Converted<$Half>, 2, |a: u8, _: ()| -> $Half { a.cast::<f32>().$narrow() }
            [] Converted<$Half>, 2, |a: i8, _: ()| -> $Half { a.cast::<f32>().$narrow() }
        }

        formula_operators!([] $Half, $Half: Add Sum, Sub Difference, Mul Product, Div Quotient);
        formula_operators!([] $Half, $Half: AddAssign Sum, SubAssign Difference, MulAssign Product, DivAssign Quotient);
        formula_operators!(@one [] $Half, $Half, $Half, (), Neg Negated);
        formula_operators!(@one [] &$Half, &$Half, $Half, (), Neg Negated);
        formula_operators!(@one [] f32, $Half, $Half, (), From converted::<f32>());
        formula_operators!(@one [] f64, $Half, $Half, (), From converted::<f64>());
        formula_operators!(@one [] $Half, u8, u8, (), From converted::<$Half>());
        formula_operators!(@one [] $Half, i8, i8, (), From converted::<$Half>());

        twins! {
            $Twins for $Half;
            fn from_f32_marked_elemental(value: f32) = converted::<Self>();
            fn from_bits_marked_elemental(bits: u16) = converted::<Self>();
            impl to_f32_marked_elemental __vdsl_lanes_to_f32 __vdsl_shared_to_f32(Self) = converted::<f32>();
            impl to_f64_marked_elemental __vdsl_lanes_to_f64 __vdsl_shared_to_f64(Self) = converted::<f64>();
            impl to_bits_marked_elemental __vdsl_lanes_to_bits __vdsl_shared_to_bits(Self) = converted::<u16>();
        }
    )*};
}

halves! {
    f16 F16Twins f16_to_f32 to_f16_bits;
    bf16 Bf16Twins bf16_to_f32 to_bf16_bits;
}
