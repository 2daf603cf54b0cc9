//! The tests at run time that no lane of a step touches an element which another one writes. Indices wrap, and so does
//! all that is worked out from them here.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::vector::Vector;

/// Up to this stride, the indices of a step lie too close together to wrap round.
const LONGEST_STRIDE: usize = usize::MAX >> 10;

/// The most lanes that a step may have if a load's index is `gap` more than a store's, and both grow by `stride`. Loads
/// come first in a step, so it does not matter what later iterations store.
#[inline(always)]
pub fn lanes_for_load(gap: usize, stride: usize) -> usize {
    let is_ahead = gap == 0 || (gap as isize >= 0) == (stride as isize > 0);
    if is_ahead && stride != 0 && (stride as isize).unsigned_abs() <= LONGEST_STRIDE {
        usize::MAX
    } else {
        lanes_for_store(gap, stride)
    }
}

/// As `lanes_for_load`, for a load that may come after the store in one iteration.
#[inline(always)]
pub fn lanes_for_reload(gap: usize, stride: usize) -> usize {
    if gap == 0 { 0 } else { lanes_for_load(gap, stride) }
}

/// As `lanes_for_load`, for two stores.
#[inline(always)]
pub fn lanes_for_store(gap: usize, stride: usize) -> usize {
    match ((gap as isize).unsigned_abs(), (stride as isize).unsigned_abs()) {
        (_, stride) if stride == 0 || stride > LONGEST_STRIDE => 0,
        (gap, stride) if gap.is_multiple_of(stride) => gap / stride,
        _ => usize::MAX,
    }
}

/// Whether `index` may be one of `count` that start at `first` and grow by `stride`.
#[inline(always)]
pub fn reaches(first: usize, stride: usize, count: usize, index: usize) -> bool {
    let distance = if (stride as isize) < 0 { first.wrapping_sub(index) } else { index.wrapping_sub(first) };
    distance <= (stride as isize).unsigned_abs().saturating_mul(count.saturating_sub(1))
}

/// The indices of an access: the first lane's, and the least and the most that they grow by from lane to lane.
#[derive(Clone, Copy)]
struct Course {
    first: usize,
    least: isize,
    most: isize,
}

impl Course {
    /// `skipped` lanes are inactive. They move a line, and not a cursor.
    #[inline(always)]
    fn new([first, least, most]: [usize; 3], skipped: usize) -> Self {
        let first = if least == most { first.wrapping_add(skipped.wrapping_mul(least)) } else { first };
        Self { first, least: least as isize, most: most as isize }
    }

    /// The lowest index of `lanes` lanes, and how far above it the highest is.
    #[inline(always)]
    fn extent(self, lanes: usize) -> (usize, usize) {
        let [below, above] = [self.least.min(0), self.most.max(0)]
            .map(|growth| growth.unsigned_abs().wrapping_mul(lanes.wrapping_sub(1)));
        (self.first.wrapping_sub(below), below.wrapping_add(above))
    }

    #[inline(always)]
    fn is_short(self) -> bool {
        self.least.unsigned_abs().max(self.most.unsigned_abs()) <= LONGEST_STRIDE
    }
}

impl<B: Backend, const N: usize, Kind: RunKind> Step<B, N, Kind> {
    inlined! {
        pub fn has_more_lanes(&self, most: usize) -> bool {
            self.lanes().count() > most
        }

        /// Whether another store may have an element that a store has. Each is given as a [`Course`].
        pub fn may_restore(&self, store: [usize; 3], other: [usize; 3]) -> bool {
            let (lanes, skipped) = (self.lanes().count(), self.lanes().skipped);
            let (store, other) = (Course::new(store, skipped), Course::new(other, skipped));
            let ((a, a_size), (b, b_size)) = (store.extent(lanes), other.extent(lanes));
            !(store.is_short() && other.is_short()) || b.wrapping_sub(a) <= a_size || a.wrapping_sub(b) <= b_size
        }

        /// Whether a load may have an element that an earlier lane stores to.
        pub fn may_load(&self, store: [usize; 3], load: [usize; 3]) -> bool {
            !self.is_ahead(store, load, true) && self.may_restore(store, load)
        }

        /// Whether a load may have an element that an earlier lane stores to, or its own.
        pub fn may_reload(&self, store: [usize; 3], load: [usize; 3]) -> bool {
            !self.is_ahead(store, load, false) && self.may_restore(store, load)
        }

        /// Whether a store never catches up with a load, or with `comes_first`, with the next lane's.
        fn is_ahead(&self, store: [usize; 3], load: [usize; 3], comes_first: bool) -> bool {
            let (store, load) = (Course::new(store, self.lanes().skipped), Course::new(load, self.lanes().skipped));
            let lead = |growth: isize| load.first.wrapping_add_signed(growth * comes_first as isize).wrapping_sub(store.first);
            let is_near = |lead: usize| lead.wrapping_sub(1) < usize::MAX / 4;
            let upwards = store.most <= load.least && load.least > 0 && is_near(lead(load.least));
            let downwards = store.least >= load.most && load.most < 0 && is_near(lead(load.most).wrapping_neg());
            (upwards || downwards) && store.is_short() && load.is_short()
        }

        /// The value in the step's first active lane.
        pub fn first_lane<T: Lane>(&self, values: Vector<B, T, N>) -> T {
            if const { Kind::ALL_LANES || Kind::CAREFUL } { values.lane(0) } else { values.pick(self.lanes().skipped) }
        }

        pub fn first_index(&self, indices: Vector<B, usize, N>) -> usize {
            indices.lane(0)
        }

        pub fn first_stride(&self, indices: Vector<B, usize, N>) -> usize {
            indices.lane(1).wrapping_sub(indices.lane(0))
        }
    }
}

/// What a rehearsal of a step has touched of a slice that inner loops store to. All indices grow by one stride from lane
/// to lane, so the first lane's stand for them.
pub struct Area {
    /// The first index, from which the others are measured.
    origin: Option<usize>,
    lowest: isize,
    highest: isize,
    /// The start of the latest record, and the greatest common divisor of the distances between all those.
    record: isize,
    period: usize,
    /// The lowest and the highest key of a store.
    stored: (usize, usize),
    is_stale: bool,
}

impl Area {
    pub const NEW: Self =
        Self { origin: None, lowest: 0, highest: 0, record: 0, period: 0, stored: (usize::MAX, 0), is_stale: false };

    /// The index is element `offset` of a record. Without one, it is taken to be in a row, which is quicker to tell.
    #[inline(always)]
    pub fn touch(&mut self, index: usize, offset: Option<usize>) {
        let is_first = self.origin.is_none();
        let index = index.wrapping_sub(*self.origin.get_or_insert(index)) as isize;
        (self.lowest, self.highest) = (self.lowest.min(index), self.highest.max(index));
        let Some(offset) = offset else { return self.period = 1 };
        let record = index.wrapping_sub_unsigned(offset);
        let distance = core::mem::replace(&mut self.record, record).abs_diff(record);
        if distance != self.period && distance != 0 && !is_first {
            self.period = if self.period == 0 { distance } else { common_divisor(self.period, distance) };
        }
    }

    /// Accesses to one element have one `key`.
    #[inline(always)]
    pub fn store(&mut self, key: usize) {
        self.stored = (self.stored.0.min(key), self.stored.1.max(key));
    }

    /// A rehearsal stores nothing, so a load of what it would have stored gives the wrong value.
    #[inline(always)]
    pub fn load(&mut self, key: usize) {
        self.is_stale |= self.stored.0 <= key && key <= self.stored.1;
    }

    /// Gives up the step unless each lane has stayed in a row or a column of its own.
    #[cfg_attr(not(unoptimized_tests), inline(always))]
    pub fn expect_apart<B: Backend, const N: usize, Kind: RunKind>(
        &self,
        step: &mut Step<B, N, Kind>,
        stride: usize,
    ) -> Option<()> {
        let (width, stride) = (self.highest.abs_diff(self.lowest), (stride as isize).unsigned_abs());
        let is_measured = width <= usize::MAX / 4 && (1..=LONGEST_STRIDE).contains(&stride) && !self.is_stale;
        let is_apart =
            width < stride || self.period.wrapping_sub(1) >= stride.wrapping_mul(step.lanes().count()).wrapping_sub(1);
        if is_measured && is_apart { Some(()) } else { step.stop_at(0) }
    }
}

#[inline]
fn common_divisor(mut a: usize, mut b: usize) -> usize {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
