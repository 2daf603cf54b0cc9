//! The math functions: accuracy, special values, and the same bits in every form.
//!
//! Accuracy is checked on the scalar functions, and every target is checked against those bit for bit.

mod arguments;
#[expect(dead_code, reason = "only the report times `std_loop`")]
mod functions;
#[allow(dead_code, reason = "the macro reads the rest")]
#[path = "../../vdsl-macros/src/lanes/operations.rs"]
mod operations;
#[path = "../support/mod.rs"]
mod support;
mod ulp;

use arguments::{Format, sample};
use functions::{Function, functions};
use support::{Random, emulated, filled, on_each_target};
use vdsl::__private::{Portable, Vector};
use vdsl::math;

const REFERENCE: &str = include_str!("reference.txt");

/// The values at which a function or its algorithm changes behaviour, with both signs.
fn special_values<T: Format>() -> Vec<T> {
    let (integers, half, two) = (T::EPSILON.recip(), T::from(0.5), T::from(2.0));
    let mut values = vec![T::ZERO, T::ONE, T::INFINITY, T::NAN, T::MAX, T::with_low_bits(1), half, two, T::from(3.0)];
    if !emulated() {
        values.extend([T::MIN_POSITIVE, T::MIN_POSITIVE * half, T::MAX * half, T::ONE + T::EPSILON, T::from(2.5)]);
        values.extend([integers - half, integers - T::ONE, integers + T::ONE, integers * two - T::ONE]);
        values.extend([integers * two + two, T::MAX.ln(), T::MAX.log2(), T::from(8388608.0), T::from(8388609.0)]);
    }
    values.iter().flat_map(|&value| [value, -value]).collect()
}

/// The special values, in all pairs for a function of two arguments, and then a random sample.
fn cases<T: Format>(&Function { name, has_two_arguments, .. }: &Function<T>, count: usize) -> (Vec<T>, Vec<T>) {
    let xs = special_values::<T>();
    let ys = if has_two_arguments { &xs[..] } else { &[T::ONE] };
    let (x, y) = sample::<T>(&mut Random(1), name, if emulated() { 448 } else { count });
    xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y))).chain(x.into_iter().zip(y)).unzip()
}

/// The bits, with one pattern for every NaN.
fn bits<T: Format>(value: T) -> u64 {
    if value.is_nan() { u64::MAX } else { value.into().to_bits() }
}

fn assert_kernel_matches_scalar<T: Format>(function: &Function<T>, x: &[T], y: &[T]) {
    let want: Vec<T> = x.iter().zip(y).map(|(&x, &y)| (function.scalar)(x, y)).collect();
    on_each_target(|target| {
        let got = filled(x.len(), |out| (function.kernel)(x, y, out));
        for i in 0..x.len() {
            assert_eq!(bits(got[i]), bits(want[i]), "{}({:?}, {:?}) on {target}", function.name, x[i], y[i]);
        }
    });
}

#[test]
fn f32_is_within_its_bound_of_f64() {
    for function @ Function { name, bound, std, scalar, .. } in functions::<f32>() {
        let (x, y) = cases(&function, 20_000);
        for (x, y) in x.into_iter().zip(y) {
            let error = ulp::single(scalar(x, y), std(x.into(), y.into()));
            assert!(error <= bound, "{name}({x:?}, {y:?}) is off by {error} ULP");
        }
    }
}

#[test]
fn f64_is_within_its_bound_of_the_multi_precision_reference() {
    for Function { name, bound, scalar, .. } in functions::<f64>() {
        let references = ulp::references(REFERENCE, name);
        assert!(references.len() >= 100, "{name} has too few references");
        for ulp::Reference { x, y, nearest, offset } in references {
            let error = ulp::double(scalar(x, y), nearest, offset);
            assert!(error <= bound, "{name}({x:?}, {y:?}) is off by {error} ULP");
        }
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "std's `powf` is hundreds of ULP off there")]
fn f64_agrees_with_std() {
    const STD_ERROR: f64 = 2.0;
    for function @ Function { name, bound, std, scalar, .. } in functions::<f64>() {
        let (x, y) = cases(&function, 20_000);
        for (x, y) in x.into_iter().zip(y) {
            let error = ulp::double(scalar(x, y), std(x, y), 0.0);
            assert!(error <= bound + STD_ERROR, "{name}({x:?}, {y:?}) is {error} ULP from std");
        }
    }
}

#[test]
fn zeros_infinities_and_nan_give_exactly_what_std_gives() {
    fn check<T: Format>() {
        let limits = [T::ZERO, -T::ZERO, T::INFINITY, T::NEG_INFINITY, T::NAN];
        for Function { name, has_two_arguments, std, scalar, .. } in functions::<T>() {
            for (limit, other) in special_values::<T>().into_iter().flat_map(|other| limits.map(|x| (x, other))) {
                let swapped = has_two_arguments.then_some((other, limit));
                for (x, y) in swapped.into_iter().chain([(limit, other)]) {
                    assert_eq!(bits(scalar(x, y)), bits(T::rounded(std(x.into(), y.into()))), "{name}({x:?}, {y:?})");
                }
            }
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn powers_that_fit_the_format_are_exact() {
    fn check<T: Format>() {
        let (mut power, mut k) = (T::with_low_bits(1), (T::MIN_POSITIVE * T::EPSILON).log2().round());
        while power.is_finite() {
            assert_eq!((math::exp2(k), math::powf(T::from(2.0), k), math::log2(power)), (power, power, k));
            (power, k) = (power + power, k + T::ONE);
        }
        for base in (3..=40u8).map(|base| T::from(base.into())) {
            let (mut power, mut k) = (T::ONE, T::ZERO);
            while power * T::EPSILON < T::ONE {
                assert_eq!(math::powf(base, k), power, "{base} to the power {k}");
                assert!(base != T::from(10.0) || math::log10(power) == k, "log10({power})");
                (power, k) = (power * base, k + T::ONE);
            }
        }
    }
    check::<f32>();
    check::<f64>();
    for k in -307..=308 {
        assert_eq!(math::log10(format!("1e{k}").parse::<f64>().unwrap()), f64::from(k));
    }
    for k in -37..=38 {
        assert_eq!(math::log10(format!("1e{k}").parse::<f32>().unwrap()), k as f32);
    }
}

#[test]
fn roots_and_logarithms_of_powers_are_exact() {
    fn check<T: Format>() {
        for k in (2..=255u8).map(|k| T::from(k.into())) {
            assert_eq!((math::cbrt(k * k * k), math::cbrt(-k * k * k / T::from(4096.0))), (k, -k / T::from(16.0)));
            assert_eq!(math::hypot(k * T::from(3.0), k * T::from(4.0)), k * T::from(5.0));
            assert_eq!((math::log(k, k), math::log(k * k * k, k)), (T::ONE, T::from(3.0)), "to base {k}");
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn every_function_of_lane_loops_is_tested() {
    let tested = functions::<f32>().map(|function| function.name);
    for row in operations::OPERATIONS.iter().filter(|row| row.scalar == operations::Scalar::Math) {
        assert!(row.name == "sin_cos" || tested.contains(&row.name), "`{}` has no test", row.name);
    }
}

#[test]
fn every_target_gives_the_scalar_bits() {
    fn check<T: Format>() {
        for function in functions::<T>().iter().chain([&functions::sin_cos()]) {
            let (x, y) = cases(function, 3000);
            assert_kernel_matches_scalar(function, &x, &y);
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn a_special_neighbour_changes_no_lane() {
    fn check<T: Format>() {
        for function in functions::<T>() {
            let (mut x, mut y) = (Vec::new(), Vec::new());
            for (k, special) in special_values::<T>().into_iter().enumerate() {
                let (mut some_x, mut some_y) = sample::<T>(&mut Random(k as u64), function.name, 16);
                some_x[k % 16] = special;
                some_y[k * 7 % 16] = special;
                x.extend(some_x);
                y.extend(some_y);
            }
            assert_kernel_matches_scalar(&function, &x, &y);
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn padded_portable_vectors_give_the_scalar_bits() {
    fn check<T: Format>() {
        for &x in special_values::<T>().as_chunks::<3>().0 {
            let v = Vector::from_array(Portable, x);
            assert_eq!(v.ln().to_array().map(bits), x.map(math::ln).map(bits));
            assert_eq!(v.sin().to_array().map(bits), x.map(math::sin).map(bits));
            assert_eq!(v.powf(v).to_array().map(bits), x.map(|x| math::powf(x, x)).map(bits));
        }
    }
    check::<f32>();
    check::<f64>();
}

#[test]
fn sin_cos_is_sin_and_cos() {
    for x in cases::<f64>(&functions::sin_cos(), 1000).0 {
        let (sin, cos) = math::sin_cos(x);
        assert_eq!([sin, cos].map(bits), [math::sin(x), math::cos(x)].map(bits), "{x:?}");
        let (sin, cos) = math::sin_cos(x as f32);
        assert_eq!([sin, cos].map(bits), [math::sin(x as f32), math::cos(x as f32)].map(bits), "{x:?}");
    }
}

/// The other tests compare forms within one build. This one ties architectures, compilers and profiles together.
/// When an algorithm changes on purpose, measure its error again as `docs/math.md` says, and update the checksum.
#[test]
fn the_bits_are_the_same_in_every_build() {
    fn checksum<T: Format>() -> u64 {
        let results = functions::<T>().into_iter().flat_map(|function| {
            let references = ulp::references(REFERENCE, function.name).into_iter();
            references.map(move |line| (function.scalar)(T::rounded(line.x), T::rounded(line.y)))
        });
        results.fold(0, |sum, result| Random(sum ^ bits(result)).bits())
    }
    assert_eq!((checksum::<f32>(), checksum::<f64>()), (2956330521527181473, 12076677444611788963));
}
