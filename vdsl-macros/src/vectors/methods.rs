//! The methods and functions that the macro knows by name.

use super::types::Ty;
use syn::{ExprMethodCall, GenericArgument};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    /// It needs no back end, and stays as it is written.
    Plain,
    /// It computes all lanes, whatever the mask.
    Pure,
    /// As `Pure`, and takes many instructions.
    Costly,
    /// It touches memory or may panic, for active lanes only.
    Masked,
    /// It combines lanes, which has no meaning under a mask.
    Reduction,
}

pub struct Operation {
    pub class: Class,
    pub result: Ty,
}

fn look_up(name: &str, rows: &[(Class, Ty, &str)]) -> Option<Operation> {
    let (class, result, _) =
        rows.iter().find(|(_, _, names)| names.split_ascii_whitespace().any(|known| known == name))?;
    Some(Operation { class: *class, result: result.clone() })
}

/// A method of `Simd` or `Mask`.
pub fn method(receiver: &Ty, name: &str) -> Option<Operation> {
    use Class::*;
    let (pair, scalars) = (Ty::Tuple(vec![Ty::Vector, Ty::Vector]), Ty::sequence(Ty::Scalar));
    let rows: &[_] = match receiver {
        Ty::Vector | Ty::Presumed => &[
            (Plain, Ty::Vector, "bitcast clone"),
            (Plain, scalars, "to_array as_array as_mut_array"),
            (Plain, Ty::Scalar, "len"),
            (
                Pure,
                Ty::Vector,
                "min max abs signum midpoint cast saturating_cast to_le_bytes to_be_bytes to_ne_bytes saturating_add
                 saturating_sub wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_abs wrapping_shl
                 wrapping_shr mul_high abs_diff unsigned_abs rotate_left rotate_right count_ones count_zeros
                 leading_zeros trailing_zeros swap_bytes reverse_bits mul_add sqrt recip copysign floor ceil trunc round
                 round_ties_even fract to_bits to_ascii_lowercase to_ascii_uppercase reverse rotate_elements_left
                 rotate_elements_right swizzle_dyn",
            ),
            (
                Pure,
                Ty::Mask,
                "simd_eq simd_ne simd_lt simd_le simd_gt simd_ge is_nan is_finite is_infinite is_sign_negative
                 is_sign_positive is_ascii is_ascii_alphabetic is_ascii_alphanumeric is_ascii_control is_ascii_digit
                 is_ascii_graphic is_ascii_hexdigit is_ascii_lowercase is_ascii_uppercase is_ascii_punctuation
                 is_ascii_whitespace",
            ),
            (Pure, pair.clone(), "interleave deinterleave"),
            (Costly, pair, "sin_cos"),
            (
                Costly,
                Ty::Vector,
                "pow powi wrapping_pow exp exp2 ln log2 log10 powf sin cos tan atan atan2 tanh compress compress_or
                 expand",
            ),
            (Masked, Ty::Vector, "clamp wrapping_div wrapping_rem"),
            (Masked, Ty::Unknown, "copy_to_slice store_partial store_select scatter"),
            (Reduction, Ty::Vector, "prefix_sum"),
            (
                Reduction,
                Ty::Scalar,
                "reduce_sum reduce_sum_ordered reduce_sum_wide reduce_product reduce_min reduce_max reduce_and reduce_or
                 reduce_xor sad compress_store",
            ),
        ],
        Ty::Mask => &[
            (Plain, Ty::Mask, "clone"),
            (Plain, Ty::Scalar, "test"),
            (Pure, Ty::Mask, "cast"),
            (Pure, Ty::Vector, "select"),
            (Pure, scalars, "to_array"),
            (Pure, Ty::Scalar, "to_bitmask"),
            (Reduction, Ty::Scalar, "any all count"),
            (Reduction, Ty::Unknown, "first_set"),
        ],
        _ => &[],
    };
    look_up(name, rows)
}

/// A method of either, for a receiver that the macro cannot see.
pub fn any_method(name: &str) -> Option<Operation> {
    method(&Ty::Vector, name).or_else(|| method(&Ty::Mask, name))
}

/// A function of `Simd` or `Mask` that has no receiver.
pub fn function(owner: &Ty, name: &str) -> Option<Operation> {
    use Class::*;
    let rows: &[_] = match owner {
        Ty::Vector => &[
            (Plain, Ty::Vector, "from_array iota default from"),
            (Pure, Ty::Vector, "splat from_halves from_bits from_le_bytes from_be_bytes from_ne_bytes"),
            (Masked, Ty::Vector, "from_slice load_or load_or_default load_select gather"),
        ],
        _ => &[(Plain, Ty::Mask, "splat from_array default from"), (Pure, Ty::Mask, "first from_bitmask")],
    };
    look_up(name, rows)
}

/// Whether a call on a receiver that the macro cannot see is worth a probe: the method is one that LLVM would not
/// rebuild from the portable back end, and no primitive has it. The runtime's `NotVector` has the same methods.
pub fn is_probed(call: &ExprMethodCall) -> bool {
    let is_lane = |argument: &_| matches!(argument, GenericArgument::Type(ty) if Ty::written(ty) == Ty::Scalar);
    let names = match (call.args.len(), &call.turbofish) {
        (0, Some(generics)) if generics.args.len() == 1 && is_lane(&generics.args[0]) => "cast saturating_cast",
        (0, None) => {
            "reduce_sum reduce_sum_ordered reduce_sum_wide reduce_product reduce_min reduce_max reduce_and reduce_or
             reduce_xor prefix_sum to_bitmask first_set"
        }
        (1, None) => {
            "simd_eq simd_ne simd_lt simd_le simd_gt simd_ge sad mul_high compress expand swizzle_dyn interleave
             deinterleave copy_to_slice store_partial"
        }
        (2, None) => "compress_or compress_store store_select scatter",
        _ => "",
    };
    names.split_ascii_whitespace().any(|known| call.method == known)
}

/// The result of a method of a slice or iterator.
pub fn of_sequence(receiver: &Ty, name: &str, arguments: &[Ty]) -> Ty {
    let halves = || Ty::Tuple(vec![receiver.clone(), receiver.clone()]);
    match (name, arguments) {
        (
            "iter" | "iter_mut" | "into_iter" | "copied" | "cloned" | "clone" | "to_vec" | "as_slice" | "as_mut_slice"
            | "rev" | "by_ref" | "skip" | "take" | "step_by" | "chain" | "filter" | "drain",
            _,
        ) => receiver.clone(),
        ("chunks" | "chunks_mut" | "chunks_exact" | "chunks_exact_mut" | "windows", _) => {
            Ty::sequence(receiver.clone())
        }
        ("split_at" | "split_at_mut", _) => halves(),
        ("enumerate", []) => Ty::sequence(Ty::Tuple(vec![Ty::Scalar, receiver.element()])),
        ("zip", [other]) => Ty::sequence(Ty::Tuple(vec![receiver.element(), other.element()])),
        ("len", []) => Ty::Scalar,
        _ => Ty::Unknown,
    }
}

/// The parameters of a closure that is passed to a method of a slice or iterator, after arguments of types `earlier`.
pub fn closure_inputs(receiver: &Ty, name: &str, earlier: &[Ty]) -> Vec<Ty> {
    match (name, earlier) {
        ("map" | "for_each" | "filter" | "filter_map" | "flat_map" | "any" | "all" | "find" | "position", []) => {
            vec![receiver.element()]
        }
        ("reduce", []) => vec![receiver.element(), receiver.element()],
        ("fold", [start]) if matches!(receiver, Ty::Sequence(_)) => vec![start.clone(), receiver.element()],
        _ => Vec::new(),
    }
}
