//! A sparse matrix in compressed rows times a vector, with 8 entries a row and with 32. Any row length must work.
use rivals::*;
use std::arch::x86_64::*;
use vdsl::prelude::*;

struct Matrix {
    offsets: &'static [u32],
    columns: &'static [u32],
    values: &'static [f32],
}

plain_and_looped! {
    fn(matrix: &Matrix, x: &[f32], y: &mut [f32]) {
        for (row, y) in y.iter_mut().enumerate() {
            let mut sum = 0.0;
            for k in lanes(matrix.offsets[row] as usize..matrix.offsets[row + 1] as usize) {
                sum += matrix.values[k] * x[matrix.columns[k] as usize];
            }
            *y = sum;
        }
    }
}

#[vkernel]
fn tuned(matrix: &Matrix, x: &[f32], y: &mut [f32]) {
    for (ends, y) in matrix.offsets.windows(2).zip(y) {
        let (columns, last_columns) = matrix.columns[ends[0] as usize..ends[1] as usize].as_chunks::<8>();
        let (values, last_values) = matrix.values[ends[0] as usize..ends[1] as usize].as_chunks::<8>();
        let mut sums = f32x8::splat(0.0);
        for (columns, values) in columns.iter().zip(values) {
            sums = f32x8::gather(x, u32x8::from_slice(columns)).mul_add(f32x8::from_slice(values), sums);
        }
        if !last_columns.is_empty() {
            sums += f32x8::gather(x, u32x8::load_or_default(last_columns)) * f32x8::load_or_default(last_values);
        }
        *y = sums.reduce_sum();
    }
}

/// Takes 16 entries at a time if `WIDE`, then 8, then single ones.
#[inline(always)]
unsafe fn product<const WIDE: bool>(matrix: &Matrix, x: *const f32, y: &mut [f32]) {
    use wide::avx2::{F, I};
    let (columns, values) = (matrix.columns.as_ptr(), matrix.values.as_ptr());
    for (ends, y) in matrix.offsets.windows(2).zip(y) {
        let (mut k, end) = (ends[0] as usize, ends[1] as usize);
        unsafe {
            let mut sums = F::splat(0.0);
            if WIDE && k + 16 <= end {
                let mut wide = _mm512_setzero_ps();
                while k + 16 <= end {
                    let picked = _mm512_i32gather_ps::<4>(_mm512_loadu_si512(columns.add(k).cast()), x);
                    wide = _mm512_fmadd_ps(picked, _mm512_loadu_ps(values.add(k)), wide);
                    k += 16;
                }
                sums = F(_mm512_castps512_ps256(wide)) + F(_mm512_extractf32x8_ps::<1>(wide));
            }
            while k + 8 <= end {
                sums = F::gather(x, I::load(columns.add(k))).mul_add(F::load(values.add(k)), sums);
                k += 8;
            }
            *y = (k..end).fold(sums.sum(), |sum, k| sum + *values.add(k) * *x.add(*columns.add(k) as usize));
        }
    }
}

// Trusts the matrix's indices.
by_hand! {
    fn(matrix: &Matrix, x: &[f32], y: &mut [f32]) {
        product::<{ W == 16 }>(matrix, x.as_ptr(), y)
    }
}

pub fn main() {
    let mut random = Random::default();
    let x = &*random.floats(2048, -1.0, 1.0);
    for (entries, timed) in [(3, false), (29, false), (8, true), (32, true)] {
        let rows = 16_384 / entries;
        let offsets = aligned(rows + 1, |row| (row * entries) as u32);
        let columns = aligned(16_384, |_| random.below(2048) as u32);
        columns.chunks_mut(entries).for_each(|row| row.sort());
        let matrix = Matrix { offsets, columns, values: random.floats(16_384, -1.0, 1.0) };
        let job = Job::<fn(&Matrix, &[f32], &mut [f32])>::new(&format!("csr_{entries}"), plain);
        let job = job.looped(looped).tuned(tuned).rival("hand", rival).tolerance(1e-5, 1e-5);
        let (y, call) = (aligned(rows, |_| 0.0), |f: fn(&Matrix, &[f32], &mut [f32]), y: &mut [f32]| f(&matrix, x, y));
        if timed { job.race(y, call) } else { job.check(y, call) }
    }
}
