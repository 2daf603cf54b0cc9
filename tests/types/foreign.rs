//! The types of `num-complex` and `half`, against those crates' own results.

use crate::support::{data, filled, lengths};
use crate::unit;
use half::{bf16, f16};
use num_complex::Complex;
use vdsl::prelude::*;

twins! {
    fn arithmetic(zs: &[Complex<f32>], w: Complex<f32>, out: &mut [[Complex<f32>; 6]]) {
        for (&z, o) in lanes(zs.iter().zip(out)) {
            let (x, mut y) = (z.im, z);
            y *= w;
            y /= z - 0.5;
            y -= x;
            *o = [y, z / w + x, x - z * x, (x / z).conj().unscale(x), -z.inv() + x * w.scale(x), Complex::new(z.norm_sqr(), x) + Complex::from(x)];
        }
    }

    fn matches(zs: &[Complex<f64>], w: Complex<f64>) -> usize {
        lanes(zs).filter(|&&z| z * z == w).count()
    }

    fn converted(bits: &[u16], floats: &[f32], out: &mut [[u32; 4]]) {
        for i in lanes(0..bits.len()) {
            let (half, brain) = (f16::from_bits(bits[i]), bf16::from_bits(bits[i]));
            let narrowed = [f16::from_f32(floats[i]).to_bits(), bf16::from_f32(floats[i]).to_bits()];
            out[i] = [half.to_f32().to_bits(), f32::from(brain).to_bits(), narrowed[0] as u32, narrowed[1] as u32];
        }
    }

    fn blended(halves: &mut [f16], levels: &[u8], limit: f16) {
        for (h, &level) in lanes(halves.iter_mut().zip(levels)) {
            if *h < limit {
                *h += -*h * f16::from(level) / limit - f16::ONE;
            }
        }
    }
}

#[test]
fn complex_arithmetic_rounds_as_the_crate_does() {
    for n in lengths() {
        let zs = data(n, 1, |bits| Complex::new(unit(bits) - 0.5, unit(bits >> 20) * 3.0));
        same!(k => filled(n, |out| k::arithmetic(&zs, Complex::new(0.3, -1.7), out)));
        let whole = data(n, 2, |bits| Complex::new((bits % 3) as f64 - 1.0, (bits % 5) as f64 - 2.0));
        same!(k => k::matches(&whole, Complex::new(0.0, 2.0)));
    }
}

#[test]
fn halves_convert_and_compute_as_the_crate_does() {
    let (bits, floats) = (data(3000, 1, |bits| bits as u16), data(3000, 2, |bits| f32::from_bits(bits as u32)));
    same!(k => filled(3000, |out| k::converted(&bits, &floats, out)));
    for n in lengths() {
        let (halves, levels) = (data(n, 1, |bits| f16::from_f32(unit(bits) * 9.0)), data(n, 2, |bits| bits as u8));
        same!(k => { let mut halves = halves.clone(); k::blended(&mut halves, &levels, f16::PI); halves });
    }
}
