//! Constant shuffles of one or two vectors of any lengths. A plan of permutes and blends is made at compile time,
//! and LLVM turns each permute with constant indices into the best fixed instruction.

use super::{Draft, Vector};
use crate::backend::{Backend, derived::bytes};
use crate::lane::Lane;
use core::marker::PhantomData;

/// For each lane of a result, the lane that it comes from. The second source's lanes follow the first's.
pub trait Pattern {
    const LANES: [u8; 64];
}

/// Moves some lanes of one source register into one register of the result.
#[derive(Clone, Copy)]
struct Step {
    output: usize,
    from_second: bool,
    source: usize,
    /// Little-endian indices for `permute_words`, which goes first.
    words: [u8; 64],
    /// Indices for `shuffle_blocks`.
    bytes: [u8; 64],
    /// The mask of the bytes that this step provides.
    chosen: [u8; 64],
    /// The blocks of the result whose source block is settled, a bit each.
    settled: u8,
    permutes: bool,
    shuffles: bool,
    /// Whether an earlier step has started this register of the result.
    blends: bool,
}

impl Step {
    const fn new(output: usize, from_second: bool, source: usize, blends: bool) -> Self {
        let (words, bytes) = (*bytes!(|k| if k % 4 == 0 { k / 4 } else { 0 }), *bytes!(|k| k % 16));
        let (chosen, settled, permutes, shuffles) = ([0; 64], 0, false, false);
        Self { output, from_second, source, words, bytes, chosen, settled, permutes, shuffles, blends }
    }

    /// Whether byte `to` can still come from byte `from`, when each block reads one block.
    const fn reaches(&self, to: usize, from: usize) -> bool {
        self.settled >> (to / 16) & 1 == 0 || self.words[to / 16 * 16] as usize == from / 16 * 4
    }

    const fn add_byte(&mut self, to: usize, from: usize, by_words: bool) {
        self.chosen[to] = 0xFF;
        if by_words {
            self.words[to / 4 * 4] = from as u8 / 4;
            self.permutes |= to != from;
            return;
        }
        looped!(word < 4 => self.words[to / 16 * 16 + 4 * word] = (from / 16 * 4 + word) as u8);
        self.bytes[to] = from as u8 % 16;
        self.settled |= 1 << (to / 16);
        self.permutes |= to / 16 != from / 16;
        self.shuffles |= to % 16 != from % 16;
    }
}

/// The steps that make `K` lanes by pattern `P`, on the registers of `C`, when the first source has `N` lanes.
struct Plan<C, T, P, const N: usize, const K: usize>(PhantomData<(C, T, P)>);

impl<C: Backend, T: Lane, P: Pattern, const N: usize, const K: usize> Plan<C, T, P, N, K> {
    const STEPS: &[Step] = Self::ROOM.0.split_at(Self::ROOM.1).0;
    const ROOM: &([Step; K], usize) = &steps(&P::LANES, N, T::BYTES, C::BYTES);
}

/// No lane needs more than one step, so `K` of them are enough. Those of one output register are adjacent.
const fn steps<const K: usize>(lanes: &[u8; 64], first: usize, width: usize, register: usize) -> ([Step; K], usize) {
    let by_words = width >= 4 && register > 16;
    let (mut steps, mut count, mut start) = ([Step::new(0, false, 0, false); K], 0, 0);
    looped!(k < K => {
        let from_second = lanes[k] as usize >= first;
        let offset = (lanes[k] as usize - if from_second { first } else { 0 }) * width;
        let (source, from, to) = (offset / register, offset % register, k * width % register);
        if to == 0 {
            start = count;
        }
        let mut found = start;
        while found < count
            &&!(steps[found].from_second == from_second
                && steps[found].source == source
                && steps[found].reaches(to, from))
        {
            found += 1;
        }
        if found == count {
            steps[count] = Step::new(k * width / register, from_second, source, count > start);
            count += 1;
        }
        let mut byte = 0;
        while byte < width {
            steps[found].add_byte(to + byte, from + byte, by_words);
            byte += 1;
        }
    });
    (steps, count)
}

const fn longest(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl<B: Backend, T: Lane, const N: usize> Vector<B, T, N> {
    inlined! {
        /// Lane `k` is lane `P::LANES[k]` of `self`.
        pub(crate) fn swizzle<P: Pattern, const K: usize>(self) -> Vector<B, T, K> {
            self.shuffle::<P, N, K>(self)
        }

        /// Lane `k` is lane `P::LANES[k]` of `self` followed by `second`.
        pub(crate) fn shuffle<P: Pattern, const M: usize, const K: usize>(
            self,
            second: Vector<B, T, M>,
        ) -> Vector<B, T, K> {
            if const { B::PORTABLE } {
                let mut result = Vector::<B, T, K>::zero(self.backend);
                each_lane_of!([T; K], T, |k| {
                    let lane = P::LANES[k] as usize;
                    result.lanes[k] = if lane < N { self.lanes[lane] } else { second.lanes[lane - N] };
                });
                result
            } else {
                fitted!(self.backend, longest(longest(N, M), K) * T::BYTES, |b| self
                    .shuffle_on::<_, P, M, K>(b, &second))
            }
        }

        /// As `shuffle`, by indices that only LLVM sees to be constant. It makes shuffles of the moves of lanes.
        pub(crate) fn shuffle_by<const M: usize, const K: usize>(
            self,
            second: Vector<B, T, M>,
            indices: [usize; K],
        ) -> Vector<B, T, K> {
            let mut result = Vector::<B, T, K>::zero(self.backend);
            each_lane_of!([T; K], T, |k| {
                result.lanes[k] = if indices[k] < N { self.lanes[indices[k]] } else { second.lanes[indices[k] - N] };
            });
            result
        }

        fn shuffle_on<C: Backend, P: Pattern, const M: usize, const K: usize>(
            &self,
            b: C,
            second: &Vector<B, T, M>,
        ) -> Vector<B, T, K> {
            let (mut draft, mut register) = (Draft::<B, T, K>::new(self.backend), b.zero());
            macro_rules! take_steps {
                ($($index:literal)*) => {$(
                    if const { Plan::<C, T, P, N, K>::STEPS.len() > $index } {
                        self.take_step(b, second, &Plan::<C, T, P, N, K>::STEPS[$index], &mut register, &mut draft);
                    }
                )*};
            }
            // LLVM would keep a long loop, and then the steps would not be constants.
            take_steps!(
                0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37
                38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
            );
            // SAFETY: every lane has a step, and each step sets its whole register.
            unsafe { draft.finish() }
        }

        fn take_step<C: Backend, const M: usize, const K: usize>(
            &self,
            b: C,
            second: &Vector<B, T, M>,
            step: &Step,
            register: &mut C::Reg,
            draft: &mut Draft<B, T, K>,
        ) {
            let mut lanes =
                if step.from_second { second.register::<C>(step.source) } else { self.register::<C>(step.source) };
            if step.permutes {
                lanes = b.permute_words(lanes, b.constant(&step.words));
            }
            if step.shuffles {
                lanes = b.shuffle_fixed::<T>(lanes, &step.bytes);
            }
            *register = if step.blends { b.select::<T>(b.constant(&step.chosen), lanes, *register) } else { lanes };
            draft.set::<C>(step.output, *register);
        }

        /// Byte `k` is lane `indices[k]` of this vector of bytes, or zero if there is no such lane.
        pub(crate) fn swizzle_dyn<const K: usize>(self, indices: Vector<B, u8, K>) -> Vector<B, T, K> {
            let mut table = [0u8; 64];
            self.retype::<u8>().store(table.first_chunk_mut().expect("a table has at most 64 bytes"));
            if const { B::MAY_BE_ICL && N > K && N > 16 } && self.backend.icl().is_some() {
                return fitted!(self.backend, N, |b| indices.look_up_on(b, &table, N)).retype();
            }
            fitted!(self.backend, K, |b| indices.look_up_on(b, &table, N)).retype()
        }
    }
}

impl<B: Backend, const N: usize> Vector<B, u8, N> {
    inlined! {
        fn look_up_on<C: Backend>(self, b: C, table: &[u8; 64], used: usize) -> Self {
            super::assemble!(self.backend, C, u8, |r| super::indexed::look_up_bytes(
                b,
                table,
                used,
                self.register::<C>(r)
            ))
        }
    }
}

/// The `LANES` of a [`Pattern`], from an expression in the lane's number.
macro_rules! pattern {
    (|$k:ident| $lane:expr) => {
        *$crate::backend::derived::bytes!(<_> |$k| $lane)
    };
}
pub(crate) use pattern;
