//! Vectors as plain data, outside kernels.

use std::collections::HashSet;
use vdsl::prelude::*;

const RAMP: f64x3 = f64x3::iota();
static ENDS: mask8x3 = Mask::from_array([true, false, true]);

#[test]
fn layout_is_that_of_an_array() {
    assert_eq!((size_of::<f32x3>(), align_of::<f32x3>(), size_of::<u8x64>(), f32x3::LEN), (12, 4, 64, 3));
    assert_eq!(bytemuck::cast_slice::<u16, u16x2>(&[1, 2, 3, 4]), [[1, 2].into(), [3, 4].into()]);
}

#[test]
fn standard_traits() {
    let mut v = RAMP;
    v[1] = 5.0;
    assert_eq!(format!("{v:.1?} {ENDS:?}"), "[0.0, 5.0, 2.0] [true, false, true]");
    assert_eq!((<[f64; 3]>::from(v), &v[1..], v.len()), ([0.0, 5.0, 2.0], &[5.0, 2.0][..], 3));
    assert_eq!([v, RAMP].iter().sum::<f64x3>(), [0.0, 6.0, 4.0].into());
    assert_eq!([v, RAMP].into_iter().product::<f64x3>(), Simd::try_from(&[0.0, 5.0, 4.0][..]).unwrap());
    assert_eq!((f64x3::default(), mask8x3::default()), (Simd::splat(0.0), Mask::splat(false)));
    assert_eq!(HashSet::from([u8x2::iota(), u8x2::iota(), u8x2::splat(0)]).len(), 2);
    assert_ne!(f32x2::splat(f32::NAN), f32x2::splat(f32::NAN));
}

#[test]
fn operators() {
    let mut v = 250 + u8x3::iota() * 3;
    v >>= 1;
    v ^= &u8x3::splat(1);
    assert_eq!((v.to_array(), (100 / v).to_array(), (!v).to_array()), ([124, 127, 1], [0, 0, 100], [131, 128, 254]));
    let mut mask = ENDS;
    mask.set(1, true);
    mask &= true ^ ENDS;
    assert_eq!((mask.to_array(), mask.test(1), mask.select(1.0, RAMP * -1.0)[2]), ([false, true, false], true, -2.0));
}
