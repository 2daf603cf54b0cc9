//! Kernels in a crate of edition 2021 that renames vdsl, imports nothing, and allows no `unsafe` and no warning.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, unused_results, unused_qualifications, clippy::pedantic)]

pub mod lane_loops;

/// Before edition 2024, a temporary in the last expression may borrow a parameter, though not a local.
#[simd::vkernel(crate = simd)]
#[must_use]
#[allow(clippy::needless_pass_by_value, reason = "the point of the test")]
pub fn last_temporary(cell: std::cell::RefCell<u8>, (gen, _): (u8, u8)) -> u8 {
    *cell.borrow() + gen
}

/// Where not even the standard prelude is in scope.
#[no_implicit_prelude]
pub mod bare {
    /// Sums the bytes above `floor`.
    #[::simd::vkernel(crate = ::simd)]
    #[must_use]
    #[allow(clippy::cast_lossless, reason = "`From` is not in scope")]
    pub fn sum_above(bytes: &[u8], floor: u8) -> u64 {
        let mut sum = 0;
        for &byte in ::simd::lanes(bytes) {
            if byte > floor {
                sum += byte as u64;
            }
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    struct Noisy<'a>(u8, &'a RefCell<Vec<u8>>);

    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }

    #[test]
    fn kernels_run() {
        assert_eq!(super::last_temporary(RefCell::new(1), (2, 3)), 3);
        assert_eq!(super::bare::sum_above(&[1, 200, 100], 1), 300);
    }

    #[test]
    fn the_last_temporary_drops_after_locals_and_before_parameters() {
        #[simd::vkernel(crate = simd)]
        #[allow(clippy::needless_pass_by_value, reason = "the point of the test")]
        fn kernel(parameter: Noisy) -> u8 {
            let _local = Noisy(2, parameter.1);
            Noisy(3, parameter.1).0
        }
        let log = RefCell::default();
        assert_eq!(kernel(Noisy(1, &log)), 3);
        assert_eq!(log.take(), [2, 3, 1]);
    }
}
