//! Bits and wrapping arithmetic for any lane type, for generic inputs and models.
//!
//! The names are those of the runtime's private trait, so this also shows that they cannot clash with a user's.

use vdsl::__private::{Lane, Type, uniform};

macro_rules! forwarded {
    ($($name:ident = $function:ident;)*) => {$(
        fn $name(self, other: Self) -> Self {
            uniform::$function(self, other)
        }
    )*};
}

pub trait Raw: Lane {
    const BYTES: usize = size_of::<Self>();
    const WIDTH: u32 = 8 * size_of::<Self>() as u32;

    fn is_float() -> bool {
        matches!(std::any::type_name::<Self>(), "f32" | "f64")
    }

    /// The bits, sign-extended for a signed integer.
    fn to_raw(self) -> u64 {
        Type::NEW.adopt(self)
    }

    fn from_raw(raw: u64) -> Self {
        Type::NEW.adopt(raw)
    }

    /// `self as U`.
    fn lane_cast<U: Lane>(self) -> U {
        Type::NEW.cast(self)
    }

    /// `value as Self`.
    fn of(value: impl Lane) -> Self {
        Type::NEW.cast(value)
    }

    fn lane_neg(self) -> Self {
        uniform::neg(self)
    }

    forwarded! {
        lane_add = add;
        lane_sub = sub;
        lane_mul = mul;
        lane_min = min;
        lane_max = max;
    }
}

impl<T: Lane> Raw for T {}
