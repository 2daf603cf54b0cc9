//! The methods and functions that the macro knows by name.

use super::types::Ty;
use crate::lanes::operations::{self, Form, Scalar};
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
    probed_form: &'static str,
}

fn look_up(name: &str, rows: &[(Class, Ty, &'static str)]) -> Option<Operation> {
    rows.iter().find_map(|(class, result, names)| {
        let mut entries = names.split_ascii_whitespace().map(|entry| entry.split_once('/').unwrap_or((entry, "")));
        let (_, probed_form) = entries.find(|(known, _)| *known == name)?;
        Some(Operation { class: *class, result: result.clone(), probed_form })
    })
}

/// A method of `Simd` or `Mask`.
///
/// A call on a receiver that the macro cannot see is worth a probe if LLVM would not rebuild the method from the portable
/// back end, and no primitive has it. Those names end in `/` and their number of arguments, or `T` for one lane type.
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
                "cast/T saturating_cast/T mul_high/1 reverse rotate_elements_left rotate_elements_right swizzle_dyn/1 slide
                 sum_eights/0 sad_eights/1 add_products/2 clmul_even/1 clmul_odd/1 total_cmp",
            ),
            (Pure, Ty::Mask, "simd_eq/1 simd_ne/1 simd_lt/1 simd_le/1 simd_gt/1 simd_ge/1"),
            (Pure, pair, "interleave/1 deinterleave/1"),
            (Costly, Ty::Mask, "is_multiple_of"),
            (Costly, Ty::Vector, "pow powi wrapping_pow erf compress/1 compress_or/2 expand/1"),
            (Masked, Ty::Unknown, "copy_to_slice/1 store_partial/1 store_select/2 scatter/2 write_to_slice/1
                 write_partial/1 write_select/2 write_scattered/2"),
            (Reduction, Ty::Vector, "prefix_sum/0"),
            (
                Reduction,
                Ty::Scalar,
                "reduce_sum/0 reduce_sum_ordered/0 reduce_sum_wide/0 reduce_product/0 reduce_min/0 reduce_max/0
                 reduce_and/0 reduce_or/0 reduce_xor/0 sad/1 compress_store/2 compress_overwrite/2
                 write_compressed/2",
            ),
        ],
        Ty::Mask => &[
            (Plain, Ty::Mask, "clone"),
            (Plain, Ty::Scalar, "test"),
            (Pure, Ty::Mask, "cast"),
            (Pure, Ty::Vector, "select"),
            (Pure, scalars, "to_array"),
            (Pure, Ty::Scalar, "to_bitmask/0"),
            (Reduction, Ty::Mask, "prefix_xor/0"),
            (Reduction, Ty::Scalar, "any all count"),
            (Reduction, Ty::Unknown, "first_set/0"),
        ],
        _ => &[],
    };
    look_up(name, rows).or_else(|| of_primitives(name).filter(|_| matches!(receiver, Ty::Vector | Ty::Presumed)))
}

/// A method that vectors have because their lanes do.
fn of_primitives(name: &str) -> Option<Operation> {
    let row = operations::Operation::named(name).filter(|row| row.is_numeric() && !row.constructs())?;
    let class = match () {
        () if row.is_checked() => Class::Reduction,
        () if row.unchecked().fails.is_some() => Class::Masked,
        () if row.scalar == Scalar::Math => Class::Costly,
        () => Class::Pure,
    };
    let result = match row.result {
        Form::Bool => Ty::Mask,
        Form::Pair => Ty::Tuple(vec![Ty::Vector, Ty::Vector]),
        Form::Flagged => Ty::Tuple(vec![Ty::Vector, Ty::Mask]),
        Form::Checked | Form::CheckedCount => Ty::Unknown,
        _ => Ty::Vector,
    };
    Some(Operation { class, result, probed_form: "" })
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
            (Pure, Ty::Vector, "splat from_halves from_bits from_be from_le from_le_bytes from_be_bytes from_ne_bytes"),
            (Costly, Ty::sequence(Ty::Vector), "transpose"),
            (Masked, Ty::Vector, "from_slice load_or load_or_default load_select gather"),
        ],
        _ => &[(Plain, Ty::Mask, "splat from_array default from"), (Pure, Ty::Mask, "first from_bitmask")],
    };
    look_up(name, rows)
}

/// Whether a call on a receiver that the macro cannot see is worth a probe.
pub fn is_probed(call: &ExprMethodCall) -> bool {
    let is_lane = |argument: &_| matches!(argument, GenericArgument::Type(ty) if Ty::written(ty) == Ty::Scalar);
    let form = match (call.args.len(), &call.turbofish) {
        (0, Some(generics)) if generics.args.len() == 1 && is_lane(&generics.args[0]) => "T".into(),
        (count, None) => count.to_string(),
        _ => return false,
    };
    any_method(&call.method.to_string()).is_some_and(|operation| operation.probed_form == form)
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
