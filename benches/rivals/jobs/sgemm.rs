//! Multiplies two square matrices of 64 rows. The size is a multiple of 64, known only at run time.
use rivals::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
        for (a_row, c_row) in a.chunks_exact(n).zip(c.chunks_exact_mut(n)) {
            c_row.fill(0.0);
            for (&a, b_row) in a_row.iter().zip(b.chunks_exact(n)) {
                for (c, &b) in lanes(c_row.iter_mut().zip(b_row)) {
                    *c += a * b;
                }
            }
        }
    }
}

/// Keeps four rows of `N` columns in half of the registers.
#[vkernel]
fn tuned(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    const N: usize = native_lanes!(f32) * native_lanes!(f32) / 4;
    for (a, c) in a.chunks_exact(4 * n).zip(c.chunks_exact_mut(4 * n)) {
        let rows = [&a[..n], &a[n..][..n], &a[2 * n..][..n], &a[3 * n..][..n]];
        for column in (0..n).step_by(N) {
            let mut sums: [Simd<f32, N>; 4] = [Simd::splat(0.0); 4];
            for (k, b_row) in (0..n).zip(b.chunks_exact(n)) {
                let b = Simd::<f32, N>::from_slice(&b_row[column..]);
                for row in 0..4 {
                    sums[row] = b.mul_add(rows[row][k], sums[row]);
                }
            }
            for row in 0..4 {
                sums[row].copy_to_slice(&mut c[row * n + column..]);
            }
        }
    }
}

fn rival(n: usize, a: &[f32], b: &[f32], c: &mut [f32]) {
    assert!([a.len(), b.len(), c.len()] == [n * n; 3]);
    let row = n as isize;
    unsafe { matrixmultiply::sgemm(n, n, n, 1.0, a.as_ptr(), row, 1, b.as_ptr(), row, 1, 0.0, c.as_mut_ptr(), row, 1) }
}

pub fn main() {
    let mut random = Random::default();
    let [a, b, c] = [(); 3].map(|_| random.floats(64 * 64, -1.0, 1.0));
    let job = Job::<fn(usize, &[f32], &[f32], &mut [f32])>::new("sgemm", plain).looped(looped).tuned(tuned);
    job.rival("matrixmultiply", rival).tolerance(1e-5, 1e-5).race(c, |f, c| f(64, a, b, c));
}
