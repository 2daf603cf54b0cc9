//! A bank of filters, each with state of its own.

use crate::support::{data, filled, lengths};
use crate::unit;
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Coeffs {
    b0: f32,
    b1: f32,
    b2: f32,
    a1: f32,
    a2: f32,
}

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Voice {
    z: [f32; 2],
    gain: f32,
    muted: bool,
}

#[vkernel(elemental)]
impl Voice {
    fn tick(&mut self, c: &Coeffs, x: f32) -> f32 {
        let y = c.b0 * x + self.z[0];
        self.z[0] = c.b1 * x - c.a1 * y + self.z[1];
        self.z[1] = c.b2 * x - c.a2 * y;
        if self.muted { 0.0 } else { y * self.gain }
    }
}

twins! {
    fn run(vs: &mut [Voice], c: &Coeffs, input: &[f32], out: &mut [f32]) {
        for (v, o) in lanes(vs.iter_mut().zip(out)) {
            let mut peak = 0.0f32;
            for &x in input {
                peak = peak.max(v.tick(c, x).abs());
            }
            *o = peak;
        }
    }
}

#[test]
fn each_voice_keeps_its_own_state() {
    for n in lengths() {
        let voices = data(n, 1, |bits| Voice { z: [0.1, 0.2], gain: unit(bits), muted: bits % 4 == 0 });
        let (coeffs, input) = (Coeffs { b0: 0.2, b1: 0.4, b2: 0.2, a1: -0.3, a2: 0.1 }, data(5, 2, unit));
        same!(k => { let mut voices = voices.clone(); (filled(n, |out| k::run(&mut voices, &coeffs, &input, out)), voices) });
    }
}
