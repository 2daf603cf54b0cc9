//! Loads whose indices lie evenly apart, though only run time can tell how far.

use super::active::Active;
use super::sequence::{element, view};
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::cold;
use crate::lane::Lane;
use crate::vector::Vector;

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        /// Lane `k` is `source[first + k * stride]`, in arithmetic that wraps.
        pub fn load_stepped<E: Lane, T: Lane>(
            &mut self,
            source: &[E],
            first: usize,
            stride: usize,
            active: impl Active<B, N>,
        ) -> Option<Vector<B, T, N>> {
            let stride = stride as isize;
            let last = stride.checked_mul(N as isize - 1).and_then(|distance| first.checked_add_signed(distance));
            let mut lanes = [E::default(); N];
            if first < source.len() && last.is_some_and(|last| last < source.len()) {
                // SAFETY: the index lies between the first and the last, which are both in bounds.
                each_lane!(k => lanes[k] = unsafe { *source.as_ptr().add(first).offset(k as isize * stride) });
                return Some(Vector::load(self.backend, &lanes).retype());
            }
            cold();
            let (lanes, missing) = load_each::<E, N>(source, first, stride as usize);
            let Some(()) = self.stop_in(missing, active) else { return None };
            Some(Vector::load(self.backend, &lanes).retype())
        }

        /// The elements at these indices, if they follow each other inside the slice.
        pub fn load_consecutive<E: Lane, I: Lane, T: Lane>(
            &self,
            source: &[E],
            indices: Vector<B, I, N>,
        ) -> Option<Vector<B, T, N>> {
            // A lane that is negative, or that the next would wrap from, is too large.
            let first = indices.lane(0).to_raw();
            if const { I::FLOAT || I::BOOL } || first > I::RAW_MAX.saturating_sub(N as u64) {
                return None;
            }
            let expected = indices.like_raw(first) + Vector::iota(self.backend);
            match view(source, usize::try_from(first).unwrap_or(usize::MAX), N).and_then(<[E]>::first_chunk) {
                Some(elements) if indices.simd_eq(expected).all() => Some(Vector::load(self.backend, elements).retype()),
                _ => None,
            }
        }
    }
}

/// For the edges of the slice. Gives a bit for each lane that is out of bounds too.
#[inline(never)]
fn load_each<E: Lane, const N: usize>(source: &[E], first: usize, stride: usize) -> ([E; N], u64) {
    let (mut lanes, mut missing) = ([E::default(); N], 0);
    looped!(k < N => match element(source, first.wrapping_add(k.wrapping_mul(stride))) {
        Some(element) => lanes[k] = *element,
        None => missing |= 1 << (k % 64),
    });
    (lanes, missing)
}
