//! `num_complex::Complex`. Each formula rounds where that crate's does.

use super::names::*;
use super::{Converted, Difference, Negated, Product, Quotient, Sum, converted};
use crate::lane::AnyLane;
use crate::number::Float;
use crate::vector::Vector;
use core::marker::PhantomData;
use num_complex::Complex;

// The numbers are the macro's `name_code`s of the fields.
crate::__record!(ComplexVectors [T: Float,] [T,] Complex<T> where []; 0 re 0 0x88dc4f07b57b8f10 T; 1 im 0 0x88b73707b55c4a0b T;);

#[diagnostic::do_not_recommend]
impl<const TRAIT: u8, T: Float> Derived<TRAIT> for Complex<T> {}

#[diagnostic::do_not_recommend]
impl<T: Float> Compares<false> for Complex<T> {
    inlined! {
        fn compare<B: Backend, M: AnyLane, const N: usize, K: RunKind>(step: &mut Step<B, N, K>, a: Self::Vectors<B, N>, b: Self::Vectors<B, N>, order: &mut Order<B, M, N>) -> Option<()> {
            <(T, T) as Compares<false>>::compare(step, (a.0, a.1), (b.0, b.1), order)
        }
    }
}

inlined! {
    fn complex<T: Float, B: Backend, const N: usize>(re: Vector<B, T, N>, im: Vector<B, T, N>) -> ComplexVectors<T, B, N> {
        ComplexVectors(re, im, PhantomData)
    }

    fn norm_sqr<T: Float, B: Backend, const N: usize>(z: ComplexVectors<T, B, N>) -> Vector<B, T, N> {
        z.0 * z.0 + z.1 * z.1
    }
}

struct New;
struct Conjugate;
struct Inverse;
struct NormSqr;

formulas! {
    [T: Float] Sum, 2, |a: Complex<T>, b: Complex<T>| -> Complex<T> { complex(a.0 + b.0, a.1 + b.1) }
    [T: Float] Sum, 1, |a: Complex<T>, b: T| -> Complex<T> { complex(a.0 + b, a.1) }
    [T: Float] Sum, 1, |a: T, b: Complex<T>| -> Complex<T> { complex(a + b.0, b.1) }
    [T: Float] Difference, 2, |a: Complex<T>, b: Complex<T>| -> Complex<T> { complex(a.0 - b.0, a.1 - b.1) }
    [T: Float] Difference, 1, |a: Complex<T>, b: T| -> Complex<T> { complex(a.0 - b, a.1) }
    [T: Float] Difference, 2, |a: T, b: Complex<T>| -> Complex<T> { complex(a - b.0, a.like_raw(0) - b.1) }
    [T: Float] Product, 6, |a: Complex<T>, b: Complex<T>| -> Complex<T> { complex(a.0 * b.0 - a.1 * b.1, a.0 * b.1 + a.1 * b.0) }
    [T: Float] Product, 2, |a: Complex<T>, b: T| -> Complex<T> { complex(a.0 * b, a.1 * b) }
    [T: Float] Product, 2, |a: T, b: Complex<T>| -> Complex<T> { complex(a * b.0, a * b.1) }
    [T: Float] Quotient, 11, |a: Complex<T>, b: Complex<T>| -> Complex<T> {
        complex((a.0 * b.0 + a.1 * b.1) / norm_sqr(b), (a.1 * b.0 - a.0 * b.1) / norm_sqr(b))
    }
    [T: Float] Quotient, 2, |a: Complex<T>, b: T| -> Complex<T> { complex(a.0 / b, a.1 / b) }
    [T: Float] Quotient, 8, |a: T, b: Complex<T>| -> Complex<T> { complex(a * b.0 / norm_sqr(b), a.like_raw(0) - a * b.1 / norm_sqr(b)) }
    [T: Float] Negated, 2, |a: Complex<T>, _: ()| -> Complex<T> { complex(-a.0, -a.1) }
    [T: Float] Converted<Complex<T>>, 0, |a: T, _: ()| -> Complex<T> { complex(a, a.like_raw(0)) }
    [T: Float] New, 0, |re: T, im: T| -> Complex<T> { complex(re, im) }
    [T: Float] Conjugate, 1, |a: Complex<T>, _: ()| -> Complex<T> { complex(a.0, -a.1) }
    [T: Float] Inverse, 6, |a: Complex<T>, _: ()| -> Complex<T> { complex(a.0 / norm_sqr(a), -a.1 / norm_sqr(a)) }
    [T: Float] NormSqr, 3, |a: Complex<T>, _: ()| -> T { norm_sqr(a) }
}

formula_operators!([T: Float] Complex<T>, Complex<T>: Add Sum, Sub Difference, Mul Product, Div Quotient);
formula_operators!([T: Float] Complex<T>, Complex<T>: AddAssign Sum, SubAssign Difference, MulAssign Product, DivAssign Quotient);
formula_operators!([T: Float] Complex<T>, T: Add Sum, Sub Difference, Mul Product, Div Quotient);
formula_operators!([T: Float] Complex<T>, T: AddAssign Sum, SubAssign Difference, MulAssign Product, DivAssign Quotient);
formula_operators!([T: Float] T, Complex<T>: Add Sum, Sub Difference, Mul Product, Div Quotient);
formula_operators!(@one [T: Float] Complex<T>, Complex<T>, Complex<T>, (), Neg Negated);
formula_operators!(@one [T: Float] &Complex<T>, &Complex<T>, Complex<T>, (), Neg Negated);
formula_operators!(@one [T: Float] Complex<T>, T, T, (), From converted::<Self>());

twins! {
    Twins<T: Float> for Complex<T>;
    fn new_marked_elemental(re: T, im: T) = New;
    impl conj_marked_elemental __vdsl_lanes_conj __vdsl_shared_conj(&Self) = Conjugate;
    impl inv_marked_elemental __vdsl_lanes_inv __vdsl_shared_inv(&Self) = Inverse;
    impl norm_sqr_marked_elemental __vdsl_lanes_norm_sqr __vdsl_shared_norm_sqr(&Self) = NormSqr;
    impl scale_marked_elemental __vdsl_lanes_scale __vdsl_shared_scale(&Self, factor: T) = Product;
    impl unscale_marked_elemental __vdsl_lanes_unscale __vdsl_shared_unscale(&Self, divisor: T) = Quotient;
}
