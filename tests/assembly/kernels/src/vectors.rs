//! Kernels on explicit vectors.

use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn cross(a: &f32x4, b: &f32x4, out: &mut f32x4) {
    out.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn assign_xyz(y: &f32x4, x: &f32x4, out: &mut f32x4) {
    let mut y = y * y;
    y.xyz = (x + x).xyz;
    *out = y * y;
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn add_halves(v: &f64x16, out: &mut f64x8) {
    let squares = v * v;
    *out = squares.lo + squares.hi;
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn transpose(m: &mut f32x16) {
    let (r0, r1, r2, r3) = (m.lo.lo, m.lo.hi, m.hi.lo, m.hi.hi);
    let (a, b) = (shuffle!(r0, r2, [0, 4, 1, 5]), shuffle!(r0, r2, [2, 6, 3, 7]));
    let (c, d) = (shuffle!(r1, r3, [0, 4, 1, 5]), shuffle!(r1, r3, [2, 6, 3, 7]));
    m.lo.lo = shuffle!(a, c, [0, 4, 1, 5]);
    m.lo.hi = shuffle!(a, c, [2, 6, 3, 7]);
    m.hi = shuffle!(b, d, [0, 4, 1, 5, 2, 6, 3, 7]);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn interleave_bytes(a: &mut u8x32, b: &mut u8x32) {
    (*a, *b) = a.interleave(*b);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn compress_words(v: &mut i32x8) {
    *v = v.compress(*v > 0);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn compress_bytes(v: &mut u8x16) {
    *v = v.compress(*v != b' ');
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn expand_shorts(v: &mut u16x16, chosen: u64) {
    *v = v.expand(Mask::from_bitmask(chosen));
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn double_partial(xs: &mut [f32]) {
    (f32x16::load_or_default(xs) * 2.0).store_partial(xs);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn vector_sad(a: &i8x32, b: &i8x32) -> u64 {
    a.sad(b)
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn look_up_bytes(table: &u8x64, indices: &mut u8x32) {
    *indices = table.swizzle_dyn(*indices);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn escape_times(c: &[f32x8; 2], out: &mut u32x8) {
    let (mut x, mut y, mut count) = (c[0], c[1], u32x8::splat(0));
    while x * x + y * y < 4.0 && count < 100 {
        (x, y) = (x * x - y * y + c[0], 2.0 * x * y + c[1]);
        count += 1;
    }
    *out = count;
}

#[vkernel]
#[inline]
fn dot(a: f32x8, b: f32x8) -> f32 {
    (a * b).reduce_sum()
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn inlined_callee(vs: &[f32x8], out: &mut [f32]) {
    for (v, out) in vs.iter().zip(out) {
        *out = dot(*v, v.reverse());
    }
}

#[vkernel]
#[inline]
fn squares(row: &[f32; 8]) -> f32x8 {
    f32x8::from_array(*row) * f32x8::from_array(*row)
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn callee_gives_vectors(rows: &[[f32; 8]]) -> f32 {
    let mut sums = f32x8::splat(0.0);
    for row in rows {
        sums += squares(row);
    }
    sums.reduce_sum()
}

/// It has no row: a closure that lost the features would leave its intrinsics as calls.
#[vkernel]
#[unsafe(no_mangle)]
pub fn vector_closure(vs: &[f32x8]) -> f32 {
    vs.iter().map(|v| v.mul_add(*v, 1.0).reduce_sum()).sum()
}

pub struct Body {
    position: f32x4,
    velocity: f32x4,
    wide: f32x8,
    bytes: u8x32,
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn unseen_fields(body: &mut Body, step: f32) -> u64 {
    body.position += body.velocity * step;
    body.velocity.zyx = body.position.xxy;
    body.wide = (body.wide * body.wide + 1.0).sqrt().floor().min(body.wide);
    body.bytes.reduce_sum_wide()
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn three_lanes(points: &mut [f32x3], by: f32x3) {
    for p in points {
        let moved = *p + by;
        *p = moved / (moved * moved).reduce_sum().sqrt();
    }
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn transpose_eight(rows: &mut [f32x8; 8]) {
    *rows = Simd::transpose(*rows);
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn slide_bytes(a: &u8x16, b: &u8x16, out: &mut u8x16) {
    *out = (a + 1).slide::<5>(b + 2) + 3;
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn sum_eights(bytes: &u8x32, out: &mut u64x4) {
    *out = bytes.sum_eights();
}

#[vkernel]
#[unsafe(no_mangle)]
pub fn generic_shuffles(a: &f32x8, b: &u8x16, out: &mut (f32x8, u8x16)) {
    out.0 = shuffle!(a * a, a + a, const { [7, 8, 5, 0, 12, 2, 2, 1] }) * a;
    out.1 = shuffle!(b + b, const { [3, 9, 1, 0, 15, 2, 2, 7, 8, 4, 5, 14, 11, 10, 6, 12] }) + b;
}

/// It has no row: if its body lacked a feature, an intrinsic would be left as a call.
///
/// # Safety
/// The CPU must have AES.
#[vkernel]
#[unsafe(no_mangle)]
#[target_feature(enable = "aes")]
pub fn own_feature(state: &mut u8x16, keys: &[u8x16], lanes: &mut f32x16) {
    for &key in keys {
        #[cfg(target_arch = "x86_64")]
        let round = std::arch::x86_64::_mm_aesenc_si128((*state).into(), key.into());
        #[cfg(target_arch = "aarch64")]
        let round = std::arch::aarch64::vaeseq_u8((*state).into(), key.into());
        *state = u8x16::from(round) + key;
    }
    *lanes = lanes.sqrt();
}
