//! How much of a loop its scalar form runs, and when the steps take over again.

use super::driver::Body;
use super::plan::{ALWAYS_STEPS, NEAR};
use super::shape::traits::LOOPS;
use crate::backend::Backend;
use crate::target::{OnBackend, Token};
use core::marker::PhantomData;

/// How much of a loop its scalar form runs.
#[derive(Clone, Copy)]
pub enum ScalarShare {
    /// Less than a register, or the iteration that leaves.
    Remnant,
    /// Also the whole of a short loop.
    ShortLoops,
    All,
    /// All of a loop that has inner loops.
    Nest,
}

impl ScalarShare {
    /// The share on a SIMD target.
    #[inline(always)]
    pub fn of<L: Body>(_: &L) -> Self {
        const {
            match () {
                () if L::SHAPE.is_serial() && L::SHAPE.has(LOOPS) => Self::Nest,
                () if L::SHAPE.is_serial() => Self::All,
                () if L::SHAPE.earns_back_a_tail() => Self::Remnant,
                () => Self::ShortLoops,
            }
        }
    }

    /// Starts a cache line, so that a small hot loop which follows lies in one. Across two, it takes up to twice as long.
    #[inline(always)]
    pub fn align_next_loop(self) {
        if matches!(self, Self::ShortLoops | Self::All) {
            #[cfg(all(not(miri), target_arch = "x86_64"))]
            // SAFETY: the padding is no-ops.
            unsafe {
                core::arch::asm!(".p2align 6", options(nomem, nostack, preserves_flags))
            };
        }
    }
}

impl<const TARGETS: u8> Token<TARGETS> {
    /// Without optimisation every intrinsic is a call, and steps are up to a hundred times slower than the scalar form,
    /// which gives the same bits.
    pub(super) const TAKES_STEPS: bool = !Self::UNOPTIMIZED || cfg!(feature = "test-steps");

    /// Starts an iteration of the scalar form. On a SIMD target it runs a few of them, or a loop that vectors make
    /// slower, so this keeps LLVM from vectorising it. Unrolling a few would add a second exit to mispredict.
    #[inline(always)]
    pub fn scalar_iteration(self, share: ScalarShare, started: &mut usize) {
        if Self::TAKES_STEPS && !self.is_scalar() {
            core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
            if matches!(share, ScalarShare::Remnant | ScalarShare::ShortLoops) {
                crate::keep_loop_as_written();
            }
            if ALWAYS_STEPS {
                *started += 1;
                assert!(
                    *started <= NEAR,
                    "bug in vdsl: the vector steps gave up far from any iteration that leaves the loop"
                );
            }
        }
    }

    /// Whether the steps take over again at `iteration`.
    #[inline(always)]
    pub fn resumes(self, pace: &Pace, iteration: usize) -> bool {
        Self::TAKES_STEPS && !self.is_scalar() && pace.may_resume && iteration == pace.resume_at
    }
}

struct FewestLanes<L>(PhantomData<L>);

impl<L: Body> OnBackend for FewestLanes<L> {
    type Output = usize;

    #[inline(always)]
    fn run<B: Backend>(self, _: B) -> usize {
        const { L::SHAPE.plan::<B>().partial_lanes }
    }
}

/// For a loop whose steps may give up on an iteration that does not leave it: when they take over again. Where they
/// keep giving up at once, the scalar form runs for longer and longer.
pub struct Pace {
    /// The partial results of a float reduction have their own lanes, so steps start at a multiple of this.
    alignment: usize,
    stretch: usize,
    resume_at: usize,
    /// Apart from `resume_at`, so that LLVM makes a copy of the scalar loop without the test.
    may_resume: bool,
}

impl Pace {
    const LONGEST_STRETCH: usize = if ALWAYS_STEPS { 32 } else { 2048 };

    #[allow(clippy::new_without_default, reason = "only the macro makes one")]
    #[inline(always)]
    pub fn new() -> Self {
        Self { alignment: 32, stretch: 0, resume_at: usize::MAX, may_resume: false }
    }

    /// The loop's distances leave `room` for so many lanes in a step.
    #[inline(always)]
    pub fn suit<const TARGETS: u8, L: Body>(&mut self, token: Token<TARGETS>, _: &L, room: usize) {
        self.alignment = const { if L::SHAPE.partials == 0 { 1 } else { 32 } };
        self.may_resume =
            const { ALWAYS_STEPS || !L::SHAPE.is_serial() } && room >= token.on_backend(FewestLanes::<L>(PhantomData));
    }

    /// The steps ran iterations `from..done`, of `count`.
    #[inline(always)]
    pub fn gave_up(&mut self, from: usize, done: usize, count: usize) {
        self.stretch = match self.stretch {
            // Often only the first iteration is special.
            0 if done == 0 => 1,
            _ if done - from >= 2 * NEAR => NEAR,
            stretch => (2 * stretch).clamp(NEAR, Self::LONGEST_STRETCH),
        };
        let next = done.saturating_add(self.stretch + self.alignment - 1) & !(self.alignment - 1);
        self.resume_at = if count.saturating_sub(next) >= NEAR { next } else { usize::MAX };
    }
}
