//! The one table of the primitives' methods, for lane loops and explicit vectors. The tests include this file too.

/// The types that have a method. Each is also the runtime's function that checks the receiver.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Receiver {
    Lane,
    Number,
    Signed,
    Float,
    Int,
    SignedInt,
    UnsignedInt,
    /// `u8` and `char`.
    Byte,
    Char,
    Ordering,
    /// None: only the macro's own models call it.
    Model,
}

/// The type of an argument or a result, beside the receiver's.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Form {
    Own,
    /// `&Self`.
    Borrowed,
    Bool,
    /// `u32`.
    Count,
    /// `i32`.
    Exponent,
    Signed,
    Unsigned,
    Bytes,
    /// `(Self, Self)`.
    Pair,
    /// `(Self, bool)`.
    Flagged,
    /// `Option<Self>`.
    Checked,
    /// `Option<u32>`.
    CheckedCount,
    /// `Ordering`.
    Order,
    /// `Option<Ordering>`.
    PartialOrder,
}

/// How the vector form computes a method.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Vector {
    /// By the `Vector` method of this name, or with `""`, of the same name. It gives lanes of the receiver's type.
    Method(&'static str),
    /// As `Method`, for one that takes long.
    Math,
    /// As `Method`, for one that gives a mask.
    Test(&'static str),
    /// As `Method`, for one whose second operand is a count.
    Counted(&'static str),
    /// It is an operator under another name.
    Operator,
    /// As the method that `Operation::unchecked` gives.
    Unchecked,
    /// From other operations, in `flatten/method.rs`.
    Composed,
}

/// How the scalar form computes a method.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Scalar {
    Std,
    /// By the function of its name in the runtime's `plain`, because std's could overflow or leaves its result open.
    Plain,
    /// By the function of its name in `vdsl::math`.
    Math,
}

pub struct Operation {
    pub name: &'static str,
    pub receiver: Receiver,
    /// With the receiver. A function that `constructs` has its one operand in that place, of the form of `result`.
    pub operands: usize,
    pub arguments: &'static [Form],
    pub result: Form,
    pub scalar: Scalar,
    pub vector: Vector,
    /// The test for the lanes that give `None`, set the flag or else panic: a `Vector` method, or one in `failing`.
    pub fails: Option<&'static str>,
}

macro_rules! operations {
    ($($Receiver:ident $arguments:tt -> $Result:ident, $Scalar:ident, $vector:expr => $($name:ident $(/ $fails:ident)?)*;)*) => {
        pub const OPERATIONS: &[Operation] = {
            use Vector::*;
            &[$($(Operation {
                name: stringify!($name),
                receiver: Receiver::$Receiver,
                operands: 1 + <[Form]>::len(operations!(@forms $arguments)),
                arguments: operations!(@forms $arguments),
                result: Form::$Result,
                scalar: Scalar::$Scalar,
                vector: $vector,
                fails: [$(Some(stringify!($fails)),)? None][0],
            },)*)*]
        };
    };
    (@forms ($($Form:ident),*)) => { &[$(Form::$Form),*] };
}

operations! {
    Lane(Own) -> Own, Plain, Operator => min max;
    Number() -> Bytes, Std, Composed => to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes;
    Number(Own) -> Own, Std, Method("") => midpoint;
    Number(Own) -> Own, Std, Composed => div_euclid/division_panics rem_euclid/division_panics;
    Number(Own, Own) -> Own, Std, Method("") => clamp/disordered;
    Signed() -> Own, Plain, Method("") => abs;
    Signed() -> Own, Std, Method("") => signum;

    Float() -> Own, Std, Method("") => sqrt recip floor ceil trunc round round_ties_even fract to_degrees to_radians
        next_up next_down;
    Float() -> Bool, Std, Test("") => is_nan is_finite is_infinite is_normal is_subnormal is_sign_negative is_sign_positive;
    Float() -> Unsigned, Std, Composed => to_bits from_bits;
    Float(Own) -> Own, Std, Method("") => copysign abs_sub;
    Float(Exponent) -> Own, Plain, Counted("") => powi;
    Float(Own, Own) -> Own, Std, Method("") => mul_add;
    Float() -> Own, Math, Math => exp exp2 exp_m1 ln ln_1p log2 log10 cbrt sin cos tan asin acos atan sinh cosh tanh
        asinh acosh atanh;
    Float(Own) -> Own, Math, Math => log powf hypot atan2;
    Float() -> Pair, Math, Composed => sin_cos;

    Int() -> Own, Std, Method("") => swap_bytes reverse_bits to_be to_le;
    Int() -> Own, Std, Method("to_be") => from_be;
    Int() -> Own, Std, Method("to_le") => from_le;
    Int() -> Own, Std, Composed => wrapping_neg;
    Int() -> Own, Std, Math => isqrt/is_negative;
    Int() -> Count, Std, Method("") => count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones
        ilog2/has_no_log;
    Int() -> Count, Std, Math => ilog10/has_no_log;
    Int(Own) -> Count, Std, Math => ilog/has_no_log_to;
    Int(Own) -> Own, Std, Operator => wrapping_add wrapping_sub wrapping_mul;
    Int(Own) -> Own, Std, Method("") => saturating_add saturating_sub saturating_mul;
    Int(Own) -> Own, Std, Composed => wrapping_div/by_zero wrapping_rem/by_zero wrapping_div_euclid/by_zero
        wrapping_rem_euclid/by_zero saturating_div/by_zero;
    Int(Own) -> Unsigned, Std, Method("") => abs_diff;
    Int(Count) -> Own, Std, Operator => wrapping_shl wrapping_shr;
    Int(Count) -> Own, Std, Counted("") => rotate_left rotate_right unbounded_shl unbounded_shr;
    Int(Count) -> Own, Plain, Counted("") => pow;
    Int(Count) -> Own, Std, Counted("pow") => wrapping_pow;
    Int(Count) -> Own, Std, Math => saturating_pow;
    Int() -> Flagged, Std, Unchecked => overflowing_neg/neg_overflows;
    Int(Own) -> Flagged, Std, Unchecked => overflowing_add/add_overflows overflowing_sub/sub_overflows
        overflowing_mul/mul_overflows overflowing_div/division_panics overflowing_rem/division_panics
        overflowing_div_euclid/division_panics overflowing_rem_euclid/division_panics;
    Int(Count) -> Flagged, Std, Unchecked => overflowing_shl/shift_overflows overflowing_shr/shift_overflows
        overflowing_pow/pow_overflows;
    Int() -> Checked, Std, Unchecked => checked_neg/neg_overflows;
    Int(Own) -> Checked, Std, Unchecked => checked_add/add_overflows checked_sub/sub_overflows checked_mul/mul_overflows
        checked_div/division_panics checked_rem/division_panics checked_div_euclid/division_panics
        checked_rem_euclid/division_panics;
    Int(Count) -> Checked, Std, Unchecked => checked_shl/shift_overflows checked_shr/shift_overflows checked_pow/pow_overflows;
    Int() -> CheckedCount, Std, Unchecked => checked_ilog2/has_no_log checked_ilog10/has_no_log;
    Int(Own) -> CheckedCount, Std, Unchecked => checked_ilog/has_no_log_to;

    SignedInt() -> Own, Std, Method("") => saturating_neg saturating_abs;
    SignedInt() -> Own, Std, Method("abs") => wrapping_abs;
    SignedInt() -> Bool, Std, Test("") => is_negative is_positive;
    SignedInt() -> Unsigned, Std, Method("abs") => unsigned_abs;
    SignedInt() -> Unsigned, Std, Composed => cast_unsigned;
    SignedInt() -> Flagged, Std, Unchecked => overflowing_abs/abs_overflows;
    SignedInt() -> Checked, Std, Unchecked => checked_abs/abs_overflows checked_isqrt/is_negative;
    SignedInt(Unsigned) -> Own, Std, Composed => wrapping_add_unsigned wrapping_sub_unsigned;
    SignedInt(Unsigned) -> Own, Std, Method("saturating_add_twin") => saturating_add_unsigned;
    SignedInt(Unsigned) -> Own, Std, Method("saturating_sub_twin") => saturating_sub_unsigned;
    SignedInt(Unsigned) -> Flagged, Std, Unchecked => overflowing_add_unsigned/add_twin_overflows overflowing_sub_unsigned/sub_twin_overflows;
    SignedInt(Unsigned) -> Checked, Std, Unchecked => checked_add_unsigned/add_twin_overflows checked_sub_unsigned/sub_twin_overflows;

    UnsignedInt() -> Own, Plain, Method("") => next_power_of_two;
    UnsignedInt() -> Bool, Std, Test("") => is_power_of_two;
    UnsignedInt() -> Signed, Std, Composed => cast_signed;
    UnsignedInt() -> Checked, Std, Unchecked => checked_next_power_of_two/wraps;
    UnsignedInt(Own) -> Own, Std, Composed => div_ceil/by_zero;
    UnsignedInt(Own) -> Own, Plain, Composed => next_multiple_of/by_zero;
    UnsignedInt(Own) -> Bool, Std, Composed => is_multiple_of;
    UnsignedInt(Own) -> Checked, Std, Unchecked => checked_next_multiple_of/wraps;
    UnsignedInt(Signed) -> Own, Std, Composed => wrapping_add_signed wrapping_sub_signed;
    UnsignedInt(Signed) -> Own, Std, Method("saturating_add_twin") => saturating_add_signed;
    UnsignedInt(Signed) -> Own, Std, Method("saturating_sub_twin") => saturating_sub_signed;
    UnsignedInt(Signed) -> Flagged, Std, Unchecked => overflowing_add_signed/add_twin_overflows overflowing_sub_signed/sub_twin_overflows;
    UnsignedInt(Signed) -> Checked, Std, Unchecked => checked_add_signed/add_twin_overflows checked_sub_signed/sub_twin_overflows;

    Byte() -> Bool, Std, Test("") => is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control is_ascii_digit
        is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_punctuation is_ascii_uppercase is_ascii_whitespace;
    Byte() -> Own, Std, Method("") => to_ascii_lowercase to_ascii_uppercase;
    Byte(Borrowed) -> Bool, Std, Test("") => eq_ignore_ascii_case;
    Char(Count) -> Bool, Std, Test("") => is_digit/is_no_radix;
    Char(Count) -> CheckedCount, Std, Method("") => to_digit/is_no_radix;

    Int(Borrowed) -> Order, Std, Composed => cmp;
    Float(Borrowed) -> Order, Std, Composed => total_cmp;
    Number(Borrowed) -> PartialOrder, Std, Composed => partial_cmp;
    Ordering() -> Bool, Std, Test("") => is_eq is_ne is_lt is_le is_gt is_ge;

    Model(Own) -> Checked, Std, Composed => __try_like;
    Model(Own) -> Own, Std, Method("mul_high") => __mul_high;
    Model() -> Own, Std, Method("sign_fill") => __sign_fill;
}

impl Operation {
    pub fn named(name: &str) -> Option<&'static Operation> {
        OPERATIONS.iter().find(|operation| operation.name == name)
    }

    /// Whether it makes a number, and so has no receiver.
    pub fn constructs(&self) -> bool {
        self.name.starts_with("from_")
    }

    /// The method that gives a `checked_` or `overflowing_` one its value. Any other gives its own.
    pub fn unchecked(&'static self) -> &'static Operation {
        let Some((_, stem)) = self.name.split_once('_').filter(|_| self.vector == Vector::Unchecked) else {
            return self;
        };
        Self::named(&format!("wrapping_{stem}")).or_else(|| Self::named(stem)).unwrap_or(self)
    }

    /// Whether it takes `&self`, so that a trait's method which takes `self` would come first.
    pub fn borrows(&self) -> bool {
        self.receiver == Receiver::Byte || matches!(self.result, Form::Order | Form::PartialOrder)
    }

    /// Whether it is a method of numbers that gives numbers.
    pub fn is_numeric(&self) -> bool {
        !matches!(self.receiver, Receiver::Char | Receiver::Ordering | Receiver::Model)
            && !matches!(self.result, Form::Order | Form::PartialOrder)
    }

    pub fn is_checked(&self) -> bool {
        matches!(self.result, Form::Checked | Form::CheckedCount)
    }
}

/// Whether a method of `Vector` takes as long as `exp` does.
pub fn is_math(name: &str) -> bool {
    Operation::named(name).is_some_and(|operation| operation.vector == Vector::Math)
}
