//! Swizzles and `shuffle!`, on vectors that the macro sees and on those that it does not.

use crate::support::on_each_target;
use std::cell::RefCell;
use vdsl::prelude::*;

/// Makes each kernel a test on every target.
macro_rules! kernel_tests {
    ($($(#[$attribute:meta])* fn $name:ident() $body:block)*) => {$(
        #[test]
#[cfg_attr(target_family = "wasm", ignore = "there are no threads")]
        fn $name() {
            #[vkernel]
            $(#[$attribute])*
            fn kernel() $body
            on_each_target(|_| kernel());
        }
    )*};
}

#[derive(Default)]
struct Body {
    position: i32x4,
    wide: u8x16,
}

fn body() -> Body {
    Body { position: Simd::iota(), wide: Simd::iota() }
}

fn counted() -> i32x4 {
    Simd::iota()
}

type Alias = i32x4;

trait Turn {
    fn turned(self) -> Self;
}

impl Turn for i32x4 {
    #[vkernel]
    fn turned(self) -> Self {
        self.yzwx
    }
}

#[vkernel]
fn through_alias(v: Alias, shared: &Alias) -> i32x3 {
    v.zyx + shared.bgr
}

#[vkernel]
#[inline]
fn sum_of(v: i32x2) -> i32 {
    v.x + v.y
}

const SPREAD: [usize; 5] = [63, 0, 17, 32, 64];

kernel_tests! {
    fn reading() {
        let v = i16x16::iota();
        assert_eq!((v.x, v.a, v.sf, v.sA), (0, 3, 15, 10));
        assert_eq!(
            (v.xxyy.to_array(), v.bgra.to_array(), v.seed.to_array()),
            ([0, 0, 1, 1], [2, 1, 0, 3], [14, 14, 13])
        );
        assert_eq!(v.sfedcba9876543210, v.reverse());
        assert_eq!((v.hi.lo.odd.to_array(), v.even.hi.zy.to_array()), ([9, 11], [12, 10]));
        assert_eq!((v * 2).lo.hi.lo.hi.to_array(), [10]);
        assert_eq!(Simd::<f64, 6>::iota().hi.zx.to_array(), [5.0, 3.0]);
        assert_eq!(u64x64::iota().odd.hi.hi.s70.to_array(), [63, 49]);
        assert_eq!(format!("{:?} {last}", v.zx, last = v.w), "[2, 0] 3");
        assert!(matches!(v.yz.to_array(), [1, _]));
    }

    fn assigning() {
        let mut v = i32x8::iota();
        v.xy = v.yx;
        v.hi.lo += v.hi.hi;
        v.odd.zw *= -1;
        v.s2 = 20;
        v.even.y += 1;
        v.wz[0] = 30;
        assert_eq!(v.to_array(), [1, 0, 21, 30, 10, -12, 6, -7]);
        (v.lo, v.hi) = (v.hi, v.lo);
        [v.x, _] = [v.y, v.x];
        v.s76 = [8, 9].into();
        i32x2::clone_from(&mut v.s54, &i32x2::splat(5));
        *(&mut v.z) += 1;
        assert_eq!(v.to_array(), [-12, -12, 7, -7, 5, 5, 9, 8]);

        let mut rows = vec![u8x3::iota(); 2];
        rows[1].zx = rows[0].xy;
        rows.iter_mut().for_each(|row| row.bg <<= 1);
        assert_eq!(rows, [[0, 2, 4].into(), [1, 2, 0].into()]);
    }

    fn unseen_vectors() {
        let mut unseen = body();
        assert_eq!((unseen.position.zyx.to_array(), counted().wx.to_array()), ([2, 1, 0], [3, 0]));
        assert_eq!((unseen.wide.odd.hi.bgra.to_array(), body().wide.sfe.y), ([13, 11, 9, 15], 14));
        unseen.position.zw = unseen.position.yx;
        unseen.position.wy += unseen.position.xz;
        unseen.wide.hi.even.x = 99;
        unseen.wide.lo.lo.rgb = unseen.wide.hi.xyz;
        assert_eq!((unseen.position.to_array(), unseen.wide.xyzw.to_array()), ([0, 2, 1, 0], [99, 9, 10, 3]));
        let cell = RefCell::new(Body::default());
        cell.borrow_mut().position.wx = i32x2::iota() + 1;
        assert_eq!(cell.borrow().position.to_array(), [2, 0, 0, 1]);
        assert_eq!((counted().turned().x, through_alias(counted(), &counted()).to_array()), (1, [4, 2, 0]));
        let boxed = Box::new(counted());
        assert_eq!((boxed.wzy.reduce_sum(), unseen.wide.reduce_max(), counted().reduce_sum()), (6, 99, 6));
    }

    fn closures() {
        let (v, mut calls) = (i32x4::iota(), 0);
        let mut turn = |w: i32x4| {
            calls += 1;
            sum_of(w.wz + v.xy)
        };
        assert_eq!((turn(v), turn(-v)), (6, -4));
        let plain: fn(i32x4) -> i32x2 = |w: i32x4| -> i32x2 { w.odd };
        let sent = std::thread::spawn(move || (v.zx * 2).to_array());
        assert_eq!((calls, plain(v).to_array(), sent.join().unwrap()), (2, [1, 3], [4, 0]));
        assert_eq!([v, v + 1].iter().fold(i32x2::splat(0), |total, w| total + w.wx).to_array(), [7, 1]);
        assert_eq!([body()].iter().map(|body| body.position.yw).sum::<i32x2>().to_array(), [1, 3]);
    }

    fn shuffles() {
        let (a, b) = (u8x64::iota(), u8x3::splat(100));
        assert_eq!(shuffle!(a, b, SPREAD).to_array(), [63, 0, 17, 32, 100]);
        assert_eq!(shuffle!(b, a, [5; 40]), Simd::splat(2));
        assert_eq!(shuffle!(shuffle!(a.cast::<f32>(), [9, 40, 8]).zyx, [1]).to_array(), [40.0]);
        assert_eq!(shuffle!(counted(), i32x16::iota().hi, [11, 0, 4, 3, 7, 7]).to_array(), [15, 0, 8, 3, 11, 11]);
        assert_eq!(Simd::from_halves(b, b - 1).to_array(), [100, 100, 100, 99, 99, 99]);
    }
}

#[test]
fn fields_and_shuffles_work_outside_kernels() {
    let mut v = i32x4::iota();
    v.hi = shuffle!(v, [1, 0]);
    v.x = 7;
    assert_eq!((v.to_array(), v.rgb.to_array()), ([7, 1, 1, 0], [7, 1, 1]));
}
