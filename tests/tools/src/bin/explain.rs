//! Its report for AVX2 and SSE4.2 is in `explain.txt`.

use vdsl::prelude::*;

#[derive(Clone, Copy, Default)]
struct Wide {
    mass: f32,
    _rest: [f32; 7],
}

#[vkernel(elemental, explain)]
fn slope(field: &[f32], i: usize) -> f32 {
    field[i + 1] - field[i]
}

#[vkernel(elemental)]
fn first(field: &[f32], i: usize) -> f32 {
    field[i]
}

#[vkernel(explain, targets(avx2, sse42))]
fn survey<const N: usize>(out: &mut [f32], field: &[f32], codes: &[u8], table: &[f32; N], bodies: &[Wide]) -> f32 {
    let mut sum = 0.0;
    for i in lanes(0..out.len()) {
        let weight = table[codes[i] as usize].exp();
        let near = slope(field, i) + first(field, i);
        out[i] = weight * near + field[2 * i] * bodies[i].mass;
        sum += weight;
    }
    sum
}

#[vkernel(explain, targets(avx2, sse42))]
fn histogram(codes: &[u8], counts: &mut [u32; 256]) -> usize {
    for &code in lanes(codes) {
        counts[code as usize] += 1;
    }
    lanes(codes).filter(|&&code| code > 3).count()
}

#[vkernel(explain)]
fn without_a_loop() {}

fn main() {
    let (mut out, field, codes, bodies) = ([0.0; 9], [1.0; 18], [0; 9], [Wide::default(); 9]);
    for _ in 0..2 {
        survey(&mut out, &field, &codes, &[1.0; 8], &bodies);
        survey(&mut out, &field, &codes, &[1.0; 80], &bodies);
    }
    histogram(&codes, &mut [0; 256]);
    without_a_loop();
}
