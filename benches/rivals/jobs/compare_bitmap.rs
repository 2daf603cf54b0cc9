//! Compares a column with a constant, and gives one bit for each row. The length is a multiple of 64.
use rivals::*;
use vdsl::prelude::*;

plain_and_looped! {
    fn(column: &[i32], limit: i32, bitmap: &mut [u64]) {
        for (rows, word) in column.chunks_exact(64).zip(bitmap) {
            let mut bits = 0u64;
            for (i, &x) in lanes(rows.iter().enumerate()) {
                bits |= ((x < limit) as u64) << i;
            }
            *word = bits;
        }
    }
}

#[vkernel]
fn tuned(column: &[i32], limit: i32, bitmap: &mut [u64]) {
    for (rows, word) in column.chunks_exact(64).zip(bitmap) {
        *word = (i32x64::from_slice(rows) < limit).to_bitmask();
    }
}

by_hand! {
    fn(column: &[i32], limit: i32, bitmap: &mut [u64]) {
        for (rows, word) in column.chunks_exact(64).zip(bitmap) {
            let mut bits = 0;
            for k in (0..64).step_by(W) {
                bits |= I::load(rows.as_ptr().add(k).cast()).lt(I::splat(limit as u32)).bits() << k;
            }
            *word = bits;
        }
    }
}

pub fn main() {
    let mut random = Random::default();
    let column = &*aligned(8192, |_| random.bits() as i32);
    let job = Job::<fn(&[i32], i32, &mut [u64])>::new("compare_bitmap", plain).looped(looped).tuned(tuned);
    job.rival("hand", rival).race(aligned(128, |_| 0), |f, bitmap| f(column, 12345, bitmap));
}
