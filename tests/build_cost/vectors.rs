use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn vectors(a: f32x4, b: f32x4, mut v: i32x16) -> (f32x4, i32) {
    let mut c = a;
    c.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    while v > 100 {
        v >>= 1;
    }
    (c, v.reduce_sum())
}
