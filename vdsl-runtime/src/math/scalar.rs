//! One float as [`Lanes`].

use super::real::Lanes;

macro_rules! scalar_lanes {
    ($Float:ty, $Int:ty) => {
        impl Lanes for $Float {
            const IS_SINGLE: bool = size_of::<$Float>() == 4;
            type Int = $Int;
            type Wide = f64;

            #[inline(always)]
            fn constant(self, value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn to_bits(self) -> $Int {
                <$Float>::to_bits(self)
            }

            #[inline(always)]
            fn from_bits(bits: $Int) -> Self {
                <$Float>::from_bits(bits)
            }

            #[inline(always)]
            fn to_wide(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn from_wide(wide: f64) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn round_by_instruction(self) -> Option<Self> {
                None
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                crate::Float::sqrt(self)
            }

            #[inline(always)]
            fn less(self, other: Self) -> $Int {
                <$Int>::from(self < other).wrapping_neg()
            }

            #[inline(always)]
            fn at_most(self, other: Self) -> $Int {
                <$Int>::from(self <= other).wrapping_neg()
            }

            #[inline(always)]
            fn equal(self, other: Self) -> $Int {
                <$Int>::from(self == other).wrapping_neg()
            }

            #[inline(always)]
            fn select(mask: $Int, chosen: Self, otherwise: Self) -> Self {
                if mask != 0 { chosen } else { otherwise }
            }

            #[inline(always)]
            fn any(mask: $Int) -> bool {
                mask != 0
            }

            #[inline(always)]
            fn all(mask: $Int) -> bool {
                mask != 0
            }

            #[inline(always)]
            fn int_constant(_: $Int, value: u64) -> $Int {
                value as $Int
            }

            #[inline(always)]
            fn int_add(a: $Int, b: $Int) -> $Int {
                a.wrapping_add(b)
            }

            #[inline(always)]
            fn int_sub(a: $Int, b: $Int) -> $Int {
                a.wrapping_sub(b)
            }

            #[inline(always)]
            fn shift_left(bits: $Int, count: u32) -> $Int {
                bits << count
            }

            #[inline(always)]
            fn shift_right(bits: $Int, count: u32) -> $Int {
                bits >> count
            }

            #[inline(always)]
            fn patch(self, argument: Self, fix: fn(f64) -> Option<f64>) -> Self {
                fix(argument.to_wide()).map_or(self, Self::from_wide)
            }
        }
    };
}
scalar_lanes!(f32, u32);
scalar_lanes!(f64, u64);
