//! Every method in the macro's table of operations, for every lane type that has it: in a lane loop, on `Simd` and through
//! the bound, against the primitive's own. `tests/math` has the math functions, and `standard` those that give other types.

#![allow(deprecated, unstable_name_collisions, clippy::all, reason = "one row serves many types and compilers")]

#[allow(dead_code, reason = "the macro reads the rest")]
#[path = "../../vdsl-macros/src/lanes/operations.rs"]
mod operations;

use crate::inputs::batches;
use crate::support::raw::Raw;
use crate::support::{emulated, on_each_target, outcome};
use operations::{Form, OPERATIONS, Receiver, Scalar};
use std::fmt::Debug;
use vdsl::prelude::*;
use vdsl::{Element, Float, Int};

/// It leaves lanes of padding in every register.
const N: usize = 3;

/// A value, and a flag: a `bool` result, the second of a pair, or that there is no value.
type Answer<T> = (T, bool);
/// Three operands, and a count.
type Operands<T> = (T, T, T, u32);

/// Every form of one method. Only `plain` is the primitive's for certain.
struct Method<T, Name> {
    name: Name,
    is_checked: bool,
    is_allowed: fn(Operands<T>) -> bool,
    plain: fn(Operands<T>) -> Answer<T>,
    bound: fn(Operands<T>) -> Answer<T>,
}

type InLanes<T, Name> = fn(Name, [&[T]; 3], &[u32], &mut [T], &mut [bool]);
type OnVectors<T, Name> = fn(Name, [Simd<T, N>; 3], Simd<u32, N>) -> Option<(Simd<T, N>, u64)>;

macro_rules! method {
    ($T:ident $Bound:ident $operands:tt $name:ident, $is_checked:literal, $is_allowed:expr, $answer:expr) => {{
        fn bound<T: $Bound>($operands: Operands<T>) -> Answer<T> {
            $answer
        }
        let (is_allowed, plain) = (|$operands: Operands<$T>| $is_allowed, |$operands: Operands<$T>| $answer);
        Method { name: Name::$name, is_checked: $is_checked, is_allowed, plain, bound }
    }};
}

/// A kernel with some of the methods. One with all has more variables than a WebAssembly function may.
macro_rules! in_lanes {
    ($T:ident, |$a:ident, $b:ident, $c:ident, $n:ident| $($name:ident => $answer:expr,)*) => {{
        #[vkernel]
        fn kernel(name: Name, [a, b, c]: [&[$T]; 3], counts: &[u32], values: &mut [$T], flags: &mut [bool]) {
            for i in lanes(0..a.len()) {
                let ($a, $b, $c, $n) = (a[i], b[i], c[i], counts[i]);
                (values[i], flags[i]) = match name {
                    $(Name::$name => $answer,)*
                    _ => ($a, false),
                };
            }
        }
        kernel as InLanes<$T, Name>
    }};
}

/// Tests one type. The rows are grouped by what they give, and `if` says for which operands one does not panic.
macro_rules! methods {
    ($T:ident: $Bound:ident, $receivers:expr, |$a:ident, $b:ident, $c:ident, $n:ident|
        own { $($own:ident($($own_arg:expr),*) $(if $own_if:expr)?,)* }
        other { $($other:ident($($other_arg:expr),*) $(if $other_if:expr)?,)* }
        bool { $($test:ident($($test_arg:expr),*),)* }
        flagged { $($flagged:ident($($flagged_arg:expr),*) $(if $flagged_if:expr)?,)* }
        checked { $($checked:ident($($checked_arg:expr),*),)* }
    ) => {
        #[test]
        #[allow(unused_variables, non_camel_case_types)]
        fn $T() {
            #[derive(Clone, Copy, Debug)]
            enum Name { $($own,)* $($other,)* $($test,)* $($flagged,)* $($checked,)* }

            fn in_lanes(name: Name, operands: [&[$T]; 3], counts: &[u32], values: &mut [$T], flags: &mut [bool]) {
                let kernel = match name {
                    $(Name::$own)|* => in_lanes!($T, |$a, $b, $c, $n| $($own => ($a.$own($($own_arg),*), false),)*),
                    $(Name::$other)|* $(| Name::$test)* => in_lanes!($T, |$a, $b, $c, $n|
                        $($other => ($a.$other($($other_arg),*) as $T, false),)*
                        $($test => ($a, $a.$test($($test_arg),*)),)*
                    ),
                    #[allow(unreachable_patterns, reason = "floats have none")]
                    _ if false $(|| matches!(name, Name::$flagged))* => {
                        in_lanes!($T, |$a, $b, $c, $n| $($flagged => $a.$flagged($($flagged_arg),*),)*)
                    }
                    #[allow(unreachable_patterns, reason = "as above")]
                    _ => in_lanes!($T, |$a, $b, $c, $n|
                        $($checked => match $a.$checked($($checked_arg),*) {
                            Some(value) => (value as $T, false),
                            None => ($a, true),
                        },)*
                    ),
                };
                kernel(name, operands, counts, values, flags)
            }

            #[vkernel]
            fn on_vectors(name: Name, operands: [Simd<$T, N>; 3], $n: Simd<u32, N>) -> Option<(Simd<$T, N>, u64)> {
                let [$a, $b, $c] = operands;
                Some(match name {
                    $(Name::$own => ($a.$own($($own_arg),*), 0),)*
                    $(Name::$other => ($a.$other($($other_arg),*).cast(), 0),)*
                    $(Name::$test => ($a, $a.$test($($test_arg),*).to_bitmask()),)*
                    $(Name::$flagged => {
                        let (value, flags) = $a.$flagged($($flagged_arg),*);
                        (value, flags.to_bitmask())
                    })*
                    $(Name::$checked => ($a.$checked($($checked_arg),*)?.cast(), 0),)*
                })
            }

            let methods = [
                $(method!($T $Bound ($a, $b, $c, $n) $own, false, true $(&& $own_if)?, ($a.$own($($own_arg),*), false)),)*
                $(method!($T $Bound ($a, $b, $c, $n) $other, false, true $(&& $other_if)?, (Raw::of($a.$other($($other_arg),*)), false)),)*
                $(method!($T $Bound ($a, $b, $c, $n) $test, false, true, ($a, $a.$test($($test_arg),*))),)*
                $(method!($T $Bound ($a, $b, $c, $n) $flagged, false, true $(&& $flagged_if)?, $a.$flagged($($flagged_arg),*)),)*
                $(method!($T $Bound ($a, $b, $c, $n) $checked, true, true, $a.$checked($($checked_arg),*).map_or(($a, true), |value| (Raw::of(value), false))),)*
            ];
            assert_complete(&methods.each_ref().map(|method| format!("{:?}", method.name)), &$receivers);
            let operands = operands::<$T>();
            methods.iter().for_each(|method| check(method, &operands, in_lanes, on_vectors));
        }
    };
}

/// Checks that no method of these receivers is left out.
fn assert_complete(tested: &[String], receivers: &[Receiver]) {
    // `tests/lanes` and `tests/vector_tables` have these, whose signatures differ between the forms.
    let elsewhere = ["powi", "pow", "wrapping_pow"];
    for row in OPERATIONS.iter().filter(|row| row.is_numeric() && receivers.contains(&row.receiver)) {
        let is_elsewhere = row.scalar == Scalar::Math
            || row.result == Form::Bytes
            || row.constructs()
            || elsewhere.contains(&row.name);
        let is_unstable = rustversion::cfg!(before(1.90)) && row.name.ends_with("_sub_signed");
        assert!(
            is_elsewhere || is_unstable || tested.iter().any(|name| name == row.name),
            "`{}` has no test",
            row.name
        );
    }
}

fn operands<T: Element>() -> Vec<Operands<T>> {
    let counts = (0..=66).chain([1, 2, 3, 127, 128, 255, 256, 257, 1 << 16, 1 << 31, u32::MAX, 2]).cycle();
    let lanes = batches::<T>().into_iter().flat_map(|batch| {
        let [a, b, c] = batch.lanes;
        a.into_iter().zip(b).zip(c)
    });
    let mut all: Vec<_> = lanes.zip(counts).map(|(((a, b), c), n)| (a, b, c, n)).collect();
    all = all.iter().copied().step_by(all.len().div_ceil(if emulated() { 200 } else { 1000 }) | 1).collect();
    // Where roots and logarithms step, and the one quotient that overflows.
    let steps = (0..20)
        .map(|k| 10u64.pow(k))
        .chain([3, 15, 181, 255, 46_340, 65_535, 94_906_267, 3_037_000_499, 0xFFFF_FFFF].map(|k| k * k));
    all.extend(steps.flat_map(|step| [step - 1, step]).map(|a| (T::of(a), T::of(10), T::MAX, 2)));
    all.extend([(T::MIN, T::of(-1), T::MAX, 1), (T::of(-2), T::ZERO, T::MAX, T::WIDTH - 1)]);
    all
}

fn check<T: Element, Name: Copy + Debug>(
    &Method { name, is_checked, is_allowed, plain, bound }: &Method<T, Name>,
    operands: &[Operands<T>],
    in_lanes: InLanes<T, Name>,
    on_vectors: OnVectors<T, Name>,
) {
    let run_lanes = |cases: &[Operands<T>]| {
        let (a, b, c, counts): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = cases.iter().copied().collect();
        let (mut values, mut flags) = (a.clone(), vec![false; a.len()]);
        in_lanes(name, [&a, &b, &c], &counts, &mut values, &mut flags);
        values.into_iter().zip(flags).collect::<Vec<_>>()
    };
    let run_vectors = |cases: [Operands<T>; N]| {
        let operands = [cases.map(|case| case.0), cases.map(|case| case.1), cases.map(|case| case.2)];
        let (values, flags) = on_vectors(name, operands.map(Simd::from_array), cases.map(|case| case.3).into())?;
        Some(std::array::from_fn::<_, N, _>(|k| (values[k], flags >> k & 1 == 1)))
    };
    let bits = |(value, flag): Answer<T>| (if value != value { u64::MAX } else { value.to_raw() }, flag);

    let (cases, failing): (Vec<_>, Vec<_>) = operands.iter().partition(|&&case| is_allowed(case));
    let want: Vec<_> = cases.iter().map(|&case| bits(plain(case))).collect();
    for (&case, &want) in cases.iter().zip(&want) {
        assert_eq!(bits(bound(case)), want, "the bound's {name:?} of {case:?}");
    }
    on_each_target(|target| {
        for ((case, &want), got) in cases.iter().zip(&want).zip(run_lanes(&cases)) {
            assert_eq!(bits(got), want, "{name:?} of {case:?} in a lane loop on {target}");
        }
        for (&cases, &want) in cases.as_chunks::<N>().0.iter().zip(want.as_chunks::<N>().0) {
            let want = Some(want).filter(|want| !is_checked || want.iter().all(|(_, is_none)| !is_none));
            assert_eq!(run_vectors(cases).map(|got| got.map(bits)), want, "{name:?} of {cases:?} on {target}");
        }
        for &case in failing.first().into_iter().chain(failing.last()) {
            let (want, among_others) = (outcome(|| plain(case)), [&cases[..50], &[case], &cases[..50]].concat());
            assert!(want.starts_with("panicked"), "{name:?} of {case:?} gives {want}");
            assert_eq!(outcome(|| run_lanes(&among_others)), want, "{name:?} of {case:?} in a lane loop on {target}");
            let got = outcome(|| run_vectors([cases[0], case, cases[1]]));
            assert!(got.starts_with("panicked"), "{name:?} of {case:?} on {target} gives {got}");
        }
    });
}

macro_rules! integers {
    // A kernel with every method takes a minute to optimise, so only the first type is.
    ($First:ident $($T:ident)*; $receivers:expr, |$a:ident, $b:ident, $c:ident, $n:ident| $more:tt) => {
        integers!(@one $First $receivers, |$a, $b, $c, $n| $more);
        $(#[cfg(debug_assertions)] integers!(@one $T $receivers, |$a, $b, $c, $n| $more);)*
    };
    (@one $T:ident $receivers:expr, |$a:ident, $b:ident, $c:ident, $n:ident| {
        own { $($own:tt)* } other { $($other:tt)* } bool { $($test:tt)* } flagged { $($flagged:tt)* } checked { $($checked:tt)* }
    }) => {
        methods! {
            $T: Int, [&[Receiver::Lane, Receiver::Number, Receiver::Int][..], &$receivers].concat(), |$a, $b, $c, $n|
            own {
                min($b), max($b), clamp($b, $c) if $b <= $c, midpoint($b), swap_bytes(), reverse_bits(), to_be(), to_le(),
                div_euclid($b) if $a.checked_div($b).is_some(), rem_euclid($b) if $a.checked_div($b).is_some(),
                isqrt() if $a >= $T::ZERO, rotate_left($n), rotate_right($n), unbounded_shl($n), unbounded_shr($n),
                wrapping_neg(), wrapping_add($b), wrapping_sub($b), wrapping_mul($b), wrapping_shl($n), wrapping_shr($n),
                wrapping_div($b) if $b != 0, wrapping_rem($b) if $b != 0,
                wrapping_div_euclid($b) if $b != 0, wrapping_rem_euclid($b) if $b != 0,
                saturating_add($b), saturating_sub($b), saturating_mul($b), saturating_div($b) if $b != 0, saturating_pow($n),
                $($own)*
            }
            other {
                count_ones(), count_zeros(), leading_zeros(), trailing_zeros(), leading_ones(), trailing_ones(), abs_diff($b),
                ilog2() if $a > 0, ilog10() if $a > 0, ilog($b) if $a > 0 && $b > 1,
                $($other)*
            }
            bool { $($test)* }
            flagged {
                overflowing_neg(), overflowing_add($b), overflowing_sub($b), overflowing_mul($b),
                overflowing_div($b) if $b != 0, overflowing_rem($b) if $b != 0,
                overflowing_div_euclid($b) if $b != 0, overflowing_rem_euclid($b) if $b != 0,
                overflowing_shl($n), overflowing_shr($n), overflowing_pow($n),
                $($flagged)*
            }
            checked {
                checked_neg(), checked_add($b), checked_sub($b), checked_mul($b), checked_div($b), checked_rem($b),
                checked_div_euclid($b), checked_rem_euclid($b), checked_shl($n), checked_shr($n), checked_pow($n),
                checked_ilog2(), checked_ilog10(), checked_ilog($b),
                $($checked)*
            }
        }
    };
}

integers! {
    i64 i8 i16 i32 isize; [Receiver::Signed, Receiver::SignedInt], |a, b, c, n| {
        own {
            abs(), signum(), wrapping_abs(), saturating_neg(), saturating_abs(),
            wrapping_add_unsigned(b.cast_unsigned()), wrapping_sub_unsigned(b.cast_unsigned()),
            saturating_add_unsigned(b.cast_unsigned()), saturating_sub_unsigned(b.cast_unsigned()),
        }
        other { unsigned_abs(), cast_unsigned(), }
        bool { is_negative(), is_positive(), }
        flagged { overflowing_abs(), overflowing_add_unsigned(b.cast_unsigned()), overflowing_sub_unsigned(b.cast_unsigned()), }
        checked { checked_abs(), checked_isqrt(), checked_add_unsigned(b.cast_unsigned()), checked_sub_unsigned(b.cast_unsigned()), }
    }
}

/// Takes the names of the methods that Rust 1.89 lacks.
macro_rules! unsigned {
    ($($wrapping:ident $saturating:ident $overflowing:ident $checked:ident)?) => {
        integers! {
            u8 u16 u32 u64 usize; [Receiver::UnsignedInt], |a, b, c, n| {
                own {
                    next_power_of_two(), div_ceil(b) if b != 0, next_multiple_of(b) if b != 0,
                    wrapping_add_signed(b.cast_signed()), saturating_add_signed(b.cast_signed()),
                    $($wrapping(b.cast_signed()), $saturating(b.cast_signed()),)?
                }
                other { cast_signed(), }
                bool { is_power_of_two(), is_multiple_of(b), }
                flagged { overflowing_add_signed(b.cast_signed()), $($overflowing(b.cast_signed()),)? }
                checked {
                    checked_next_power_of_two(), checked_next_multiple_of(b), checked_add_signed(b.cast_signed()),
                    $($checked(b.cast_signed()),)?
                }
            }
        }
    };
}
#[rustversion::since(1.90)]
unsigned!(wrapping_sub_signed saturating_sub_signed overflowing_sub_signed checked_sub_signed);
#[rustversion::before(1.90)]
unsigned!();

macro_rules! floats {
    ($($T:ident)*) => {$(
        methods! {
            $T: Float, [Receiver::Number, Receiver::Signed, Receiver::Float], |a, b, c, n|
            own {
                clamp(b, c) if b <= c, midpoint(b), div_euclid(b), rem_euclid(b), abs(), signum(), copysign(b), abs_sub(b),
                sqrt(), recip(), floor(), ceil(), trunc(), round(), round_ties_even(), fract(), mul_add(b, c),
                to_degrees(), to_radians(), next_up(), next_down(),
            }
            other { to_bits(), }
            bool { is_nan(), is_finite(), is_infinite(), is_normal(), is_subnormal(), is_sign_negative(), is_sign_positive(), }
            flagged {}
            checked {}
        }
    )*};
}
floats!(f32 f64);
