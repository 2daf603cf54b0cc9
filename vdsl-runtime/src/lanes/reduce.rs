//! Reductions into a variable from outside the loop.
//!
//! Floats keep 128 bytes of partial results, and iteration `k` goes to partial `k mod 32` (`k mod 16` for `f64`).
//! They are folded low half with high half, and the result is applied to the variable. That order depends on no lane
//! count, and has enough independent chains to hide the latency of an addition. A relaxed kernel's floats are reduced as
//! integers are, in the order of the lanes at hand.

use super::active::Active;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::lane::Lane;
use crate::target::{OnBackend, Token};
use crate::vector::Vector;
use crate::vector::fold::Fold;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

pub(super) const fn partials<T: Lane>() -> usize {
    128 / T::BYTES
}

const fn has_partials<F: Fold, T: Lane>() -> bool {
    T::FLOAT && !F::IS_RELAXED
}

/// A fold whose variable is its right operand, which decides the ties of `min` and `max`.
pub type Swapped<F> = Adapted<F, true, false>;
/// A sum or product in any order.
pub type Relaxed<F> = Adapted<F, false, true>;

#[derive(Clone, Copy, Default)]
pub struct Adapted<F, const SWAPS: bool, const IS_RELAXED: bool>(F);

impl<F: Fold, const SWAPS: bool, const IS_RELAXED: bool> Fold for Adapted<F, SWAPS, IS_RELAXED> {
    const IS_RELAXED: bool = IS_RELAXED;

    inlined! {
        fn identity<T: Lane>() -> T {
            F::identity()
        }

        fn scalars<T: Lane>(a: T, b: T) -> T {
            if SWAPS { F::scalars(b, a) } else { F::scalars(a, b) }
        }

        fn registers<C: Backend, T: Lane>(backend: C, a: C::Reg, b: C::Reg) -> C::Reg {
            if SWAPS { F::registers::<C, T>(backend, b, a) } else { F::registers::<C, T>(backend, a, b) }
        }

        fn vectors<B: Backend, T: Lane, const N: usize>(a: Vector<B, T, N>, b: Vector<B, T, N>) -> Vector<B, T, N> {
            if SWAPS { F::vectors(b, a) } else { F::vectors(a, b) }
        }
    }
}

/// Room for the partial results of a float reduction. It is aligned so that a load gets what was just stored without a
/// stall, and apart from its `Total` so that LLVM keeps the rest of that in registers.
#[repr(align(64))]
pub struct Partials<T>(MaybeUninit<[T; 32]>);

impl<T> Partials<T> {
    pub const NEW: Self = Self(MaybeUninit::uninit());
}

/// What a loop has reduced, and not yet applied to its variable. Both forms of the loop add to it.
pub struct Total<'a, F, T> {
    /// Initialised if `has_terms`.
    partials: &'a mut MaybeUninit<[T; 32]>,
    has_terms: bool,
    /// For integers, whose order does not matter. For floats, the variable's value before the partial results.
    pub(super) whole: T,
    is_open: bool,
    fold: PhantomData<F>,
}

impl<'a, F: Fold, T: Lane> Total<'a, F, T> {
    #[inline(always)]
    pub fn new(partials: &'a mut Partials<T>) -> Self {
        Self { partials: &mut partials.0, has_terms: false, whole: F::identity(), is_open: false, fold: PhantomData }
    }

    /// Notes the value that a float variable has before any terms, unless there are some already. Until `flush`, the
    /// variable then takes each term as well, so that a panic leaves it with those of the iterations before.
    #[inline(always)]
    pub fn open(&mut self, variable: T) {
        if has_partials::<F, T>() && !self.is_open {
            (self.whole, self.is_open) = (variable, true);
        }
    }

    /// Makes room for terms, so that a loop which follows need not.
    #[inline(always)]
    pub fn expect_terms(&mut self) {
        if has_partials::<F, T>() {
            self.partials();
        }
    }

    #[inline(always)]
    fn partials(&mut self) -> &mut [T] {
        let first = self.partials.as_mut_ptr().cast::<T>();
        // SAFETY: a float has at most 32 partial results, which are initialised here unless they are already.
        unsafe {
            if !core::mem::replace(&mut self.has_terms, true) {
                if T::BYTES == 8 {
                    first.cast::<[T; 16]>().write([F::identity(); 16])
                } else {
                    _ = self.partials.write([F::identity(); 32])
                }
            }
            core::slice::from_raw_parts_mut(self.partials.as_mut_ptr().cast(), partials::<T>().min(32))
        }
    }

    #[inline(always)]
    fn partials_at<const N: usize>(&mut self, iteration: usize) -> &mut [T; N] {
        &mut self.partials().as_chunks_mut().0[iteration % partials::<T>() / N]
    }

    /// One update in the scalar form. Like the methods below, it gives the variable's new value.
    #[inline(always)]
    pub fn apply(&mut self, variable: T, iteration: usize, operand: T) -> T {
        if has_partials::<F, T>() {
            let [partial] = self.partials_at(iteration);
            *partial = F::scalars(*partial, operand);
        }
        F::scalars(variable, operand)
    }

    #[inline(always)]
    pub fn subtract(&mut self, variable: T, iteration: usize, operand: T) -> T
    where
        T: crate::Element,
    {
        self.apply(variable, iteration, operand.lane_neg())
    }

    #[inline(always)]
    pub fn mul_add(&mut self, variable: T, iteration: usize, a: T, b: T) -> T
    where
        T: crate::Float,
    {
        if has_partials::<F, T>() {
            let [partial] = self.partials_at(iteration);
            *partial = a.mul_add(b, *partial);
        }
        a.mul_add(b, variable)
    }

    /// Applies what the vector form has reduced, before the scalar form goes on with any iterations that it has `left`.
    #[inline(always)]
    pub fn hand_over(&mut self, variable: T, left: bool) -> T {
        if !has_partials::<F, T>() {
            return F::scalars(variable, core::mem::replace(&mut self.whole, F::identity()));
        }
        let mut total = variable;
        if left {
            crate::cold();
            // Only a panic shows this value, so any order will do.
            let mut quarter = [F::identity(); 4];
            looped!(k < partials::<T>() => quarter[k % 4] = F::scalars(quarter[k % 4], self.partials()[k]));
            total = quarter.into_iter().fold(self.whole, F::scalars);
        }
        total
    }

    /// Gives a float variable its value by the documented order, and starts again.
    #[inline(always)]
    pub fn flush<const TARGETS: u8>(&mut self, token: Token<TARGETS>, variable: T) -> T {
        if !has_partials::<F, T>() {
            return variable;
        }
        let mut total = self.whole;
        if self.has_terms {
            total = F::scalars(total, token.on_backend(Folded::<F, T>(self.partials(), PhantomData)));
        }
        self.has_terms = false;
        if core::mem::take(&mut self.is_open) { total } else { variable }
    }
}

/// The fold of all partial results.
struct Folded<'a, F, T>(&'a [T], PhantomData<F>);

impl<F: Fold, T: Lane> OnBackend for Folded<'_, F, T> {
    type Output = T;

    #[cfg_attr(not(unoptimized_tests), inline(always))]
    fn run<B: Backend>(self, b: B) -> T {
        if const { B::BYTES == 64 } {
            // A load that is wider than the last store would wait for it.
            self.run(b.half())
        } else if T::BYTES == 4 {
            Vector::<B, T, 32>::load(b, &self.0.as_chunks().0[0]).fold::<F>()
        } else {
            Vector::<B, T, 16>::load(b, &self.0.as_chunks().0[0]).fold::<F>()
        }
    }
}

/// Whether the terms of a reduction into `T` need its ordinary accumulator. Narrow sums mostly do not, and their steps
/// have far more lanes than would fit in it.
pub trait Terms<T> {
    const ACCUMULATE: bool;
}

/// Ordinary terms.
impl<T> Terms<T> for () {
    const ACCUMULATE: bool = true;
}

/// No terms.
pub struct Unused;

impl<T> Terms<T> for Unused {
    const ACCUMULATE: bool = false;
}

impl<T, First: Terms<T>, Rest: Terms<T>> Terms<T> for (First, Rest) {
    const ACCUMULATE: bool = First::ACCUMULATE || Rest::ACCUMULATE;
}

/// The lanes of a reduction during one run, which are initialised exactly if the terms `U` need them, and the bits that it
/// has taken from masks.
pub struct Accumulator<B, F, T: Lane, U, const N: usize>(MaybeUninit<Vector<B, T, N>>, u64, PhantomData<(F, U)>);

impl<B: Backend, F: Fold, T: Lane, U: Terms<T>, const N: usize> Accumulator<B, F, T, U, N> {
    /// Whether each step has its own share of the partial results, which then stay in memory.
    const ROTATES: bool = has_partials::<F, T>() && N != partials::<T>();
    const EMPTY: Self = Self(MaybeUninit::uninit(), 0, PhantomData);

    inlined! {
        fn of(lanes: Vector<B, T, N>) -> Self {
            Self(MaybeUninit::new(lanes), 0, PhantomData)
        }

        fn lanes(&self) -> Vector<B, T, N> {
            assert!(U::ACCUMULATE);
            // SAFETY: every constructor initialises the lanes when that holds.
            unsafe { self.0.assume_init() }
        }

        /// `own` is for the partial results of a short run, which LLVM then keeps in registers.
        pub fn new<S: Lane, Kind: RunKind>(step: &Step<B, N, Kind>, total: &mut Total<F, S>, own: &mut Total<F, S>) -> Self {
            if const { !U::ACCUMULATE } {
                return Self::EMPTY;
            } else if const { has_partials::<F, T>() && Kind::SHORT } {
                own.expect_terms();
            } else if const { Self::ROTATES } {
                total.expect_terms();
            } else if const { has_partials::<F, T>() } {
                return Self::of(Vector::load(step.backend, total.partials_at(0)).retype());
            }
            Self::of(Vector::splat(step.backend, F::identity()))
        }

        /// The lanes that this step adds to.
        pub fn begin<S: Lane, Kind: RunKind>(&self, step: &Step<B, N, Kind>, total: &mut Total<F, S>, own: &mut Total<F, S>) -> Self {
            if const { !U::ACCUMULATE } {
                Self::EMPTY
            } else if const { has_partials::<F, T>() && Kind::SHORT } && step.iteration() >= partials::<T>() {
                Self::of(Vector::load(step.backend, own.partials_at(step.iteration())).retype())
            } else if const { Self::ROTATES && !Kind::SHORT } {
                Self::of(Vector::load(step.backend, total.partials_at(step.iteration())).retype())
            } else {
                Self::of(self.lanes())
            }
        }

        pub fn add<A: Active<B, N>>(&mut self, mut operand: Vector<B, T, N>, active: A) {
            if const { !A::ALL } {
                operand = active.select(operand, Vector::splat(operand.backend(), F::identity()));
            }
            self.0 = MaybeUninit::new(F::vectors(self.lanes(), operand));
        }

        pub fn mul_add<const RELAXED: bool>(&mut self, a: Vector<B, T, N>, b: Vector<B, T, N>, active: impl Active<B, N>) {
            let sums = if const { RELAXED } { a.mul_add_relaxed(b, self.lanes()) } else { a.mul_add(b, self.lanes()) };
            self.0 = MaybeUninit::new(active.select(sums, self.lanes()));
        }

        /// For `|=` and `^=` of `1 << (first + iteration)`, whose count wraps. `N` is at most 64.
        pub fn add_bits<Kind: RunKind>(&mut self, step: &Step<B, N, Kind>, first: usize, lanes: impl Active<B, N>) {
            let mut bits = lanes.bits().rotate_left(first.wrapping_add(step.iteration()) as u32);
            unrolled!(k < 3 => if 32 >> k >= T::WIDTH { bits = F::scalars(bits, bits >> (32 >> k)) });
            self.1 = F::scalars(self.1, bits);
        }

        /// Keeps what a finished step made of `begin`'s lanes.
        pub fn commit<S: Lane, Kind: RunKind>(&mut self, step: &Step<B, N, Kind>, total: &mut Total<F, S>, own: &mut Total<F, S>, now: &Self) {
            self.1 = if const { F::TAKES_BITS } { F::scalars(self.1, now.1) } else { 0 };
            if const { U::ACCUMULATE && has_partials::<F, T>() && Kind::SHORT } {
                now.lanes().retype().store(own.partials_at(step.iteration()));
            } else if const { U::ACCUMULATE && Self::ROTATES } {
                now.lanes().retype().store(total.partials_at(step.iteration()));
            } else if U::ACCUMULATE {
                self.0 = MaybeUninit::new(now.lanes());
            }
        }

        pub fn finish<S: Lane, Kind: RunKind>(&self, step: &Step<B, N, Kind>, total: &mut Total<F, S>, own: &mut Total<F, S>) {
            if const { F::TAKES_BITS } {
                total.whole = F::scalars(total.whole, S::from_raw(self.1));
            }
            if const { U::ACCUMULATE && !has_partials::<F, T>() } {
                total.whole = F::scalars(total.whole, S::from_raw(self.lanes().fold::<F>().to_raw()));
            } else if const { U::ACCUMULATE && Kind::SHORT } {
                if step.reached() >= step.end() {
                    total.whole = F::scalars(total.whole, Folded::<F, S>(own.partials(), PhantomData).run(step.backend));
                } else {
                    total.partials().copy_from_slice(own.partials());
                }
            } else if const { U::ACCUMULATE && !Self::ROTATES } {
                self.lanes().retype().store(total.partials_at(0));
            }
        }
    }
}
