//! The one table of the primitives' methods that lane loops have. The random generator includes this file too.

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
    Byte,
}

/// How the vector form computes a method.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Vector {
    /// By the `Vector` method of this name, or with `""`, of the same name. Operands and result have one type.
    Method(&'static str),
    /// As `Method`, for one that takes long.
    Math,
    /// As `Method`, for one that gives a mask.
    Test(&'static str),
    /// As `Method`, for one whose second operand is a count.
    Counted(&'static str),
    /// It is an operator under another name.
    Operator,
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
    /// With the receiver.
    pub operands: usize,
    pub receiver: Receiver,
    pub scalar: Scalar,
    pub vector: Vector,
}

macro_rules! operations {
    ($($Receiver:ident, $operands:literal, $Scalar:ident, $vector:expr => $($name:ident)*;)*) => {
        pub const OPERATIONS: &[Operation] = {
            use Vector::*;
            &[$($(Operation {
                name: stringify!($name),
                operands: $operands,
                receiver: Receiver::$Receiver,
                scalar: Scalar::$Scalar,
                vector: $vector,
            },)*)*]
        };
    };
}

operations! {
    Lane, 2, Plain, Operator => min max;
    Number, 1, Std, Composed => to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes;
    Number, 2, Std, Method("") => midpoint;
    Number, 2, Std, Composed => rem_euclid;
    Number, 3, Std, Composed => clamp;
    Signed, 1, Plain, Method("") => abs;
    Signed, 1, Std, Method("") => signum;

    Float, 1, Std, Method("") => sqrt recip floor ceil trunc round round_ties_even fract;
    Float, 1, Std, Test("") => is_nan is_finite is_infinite is_sign_negative;
    Float, 1, Std, Composed => is_sign_positive to_bits from_bits;
    Float, 2, Std, Method("") => copysign;
    Float, 2, Plain, Counted("") => powi;
    Float, 3, Std, Method("") => mul_add;
    Float, 1, Math, Math => exp exp2 ln log2 log10 sin cos tan atan tanh;
    Float, 1, Math, Composed => sin_cos;
    Float, 2, Math, Math => powf atan2;

    Int, 1, Std, Method("") => swap_bytes reverse_bits;
    Int, 1, Std, Composed => wrapping_neg count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones;
    Int, 2, Std, Operator => wrapping_add wrapping_sub wrapping_mul wrapping_shl wrapping_shr;
    Int, 2, Std, Method("") => saturating_add saturating_sub;
    Int, 2, Std, Counted("") => rotate_left rotate_right;
    Int, 2, Plain, Counted("") => pow;
    Int, 2, Std, Counted("pow") => wrapping_pow;
    Int, 2, Std, Composed => abs_diff div_euclid wrapping_div wrapping_rem wrapping_div_euclid wrapping_rem_euclid;
    SignedInt, 1, Std, Method("abs") => wrapping_abs;
    SignedInt, 1, Std, Test("is_sign_negative") => is_negative;
    SignedInt, 1, Std, Composed => is_positive unsigned_abs cast_unsigned;
    SignedInt, 2, Std, Composed => wrapping_add_unsigned wrapping_sub_unsigned;
    UnsignedInt, 1, Std, Composed => cast_signed;
    UnsignedInt, 2, Std, Composed => is_multiple_of wrapping_add_signed wrapping_sub_signed;

    Byte, 1, Std, Test("") => is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control is_ascii_digit
        is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_punctuation is_ascii_uppercase is_ascii_whitespace;
    Byte, 1, Std, Method("") => to_ascii_lowercase to_ascii_uppercase;
    Byte, 2, Std, Test("") => eq_ignore_ascii_case;
}

impl Operation {
    pub fn named(name: &str) -> Option<&'static Operation> {
        OPERATIONS.iter().find(|operation| operation.name == name)
    }

    /// Whether it makes a number, and so has no receiver.
    pub fn constructs(&self) -> bool {
        self.name.starts_with("from_")
    }
}

/// Whether a method of `Vector` takes as long as `exp` does.
pub fn is_math(name: &str) -> bool {
    Operation::named(name).is_some_and(|operation| operation.vector == Vector::Math)
}
