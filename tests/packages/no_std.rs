//! A program without `std` or an allocator.
#![no_std]
#![no_main]

use vdsl::prelude::*;

#[link(name = "c")]
unsafe extern "C" {}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

/// The standard library's `core` is built for unwinding, and names this.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[vkernel]
fn rounded_roots(xs: &[f32]) -> f32 {
    let mut sum = 0.0;
    for &x in lanes(xs) {
        sum += x.sqrt().mul_add(1.0, 0.25).floor() + (x * 0.0).sin();
    }
    sum
}

#[vkernel]
fn spread<T: vdsl::Float>(xs: &[T], counts: &[u8]) -> (T, u32) {
    let (mut greatest, mut ones) = (T::ZERO, 0);
    for (x, count) in lanes(xs.iter().zip(counts)) {
        greatest = greatest.max(x.abs().sqrt());
        ones += count.count_ones();
    }
    (greatest, ones)
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    use vdsl::Float;
    let squares: [f32; 99] = core::hint::black_box(core::array::from_fn(|k| (k * k) as f32));
    let halves = core::hint::black_box(f64x4::from_array([0.5, 1.5, 2.5, -2.5]));
    let checks = [
        rounded_roots(&squares) == 4851.0,
        spread(&squares, &[3; 99]) == (98.0, 198),
        halves.round().to_array() == [1.0, 2.0, 3.0, -3.0],
        halves.round_ties_even().to_array() == [0.0, 2.0, 2.0, -2.0],
        (halves[1].exp().ln() - 1.5).abs() < 1e-15 && halves[3].fract() == -0.5,
        Target::current() != Target::Scalar && "scalar".parse() == Ok(Target::Scalar),
    ];
    checks.iter().position(|holds| !holds).map_or(0, |failed| 1 + failed as i32)
}
