//! What a lane loop's vector form implements, and the call that runs it.

use super::contiguous::Anchor;
use super::explain::Explainer;
use super::plan::ALWAYS_STEPS;
use super::runs::Runs;
use super::shape::Shape;
use super::step::{RunKind, Step};
use crate::backend::Backend;
use crate::target::{OnBackend, Token};

/// The vector form of a lane loop.
pub trait Body {
    const SHAPE: Shape;

    /// `count`, or less if a later iteration would be beyond the end of a contiguous slice.
    fn reach(&self, count: usize) -> usize;

    /// The contiguous slice that gains most from being aligned: one that is stored to, if there is any.
    #[inline(always)]
    fn anchor(&self) -> Option<Anchor> {
        None
    }

    /// With `explain`, notes each access. A loop has no arguments, and so no strides.
    fn explain<B: Backend>(_explainer: &mut Explainer<B>, _strides: [Option<i64>; 8]) {}

    /// Takes steps until the run is done or gives up.
    fn run<B: Backend, const N: usize, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>);
}

struct Loop<L> {
    body: L,
    done: usize,
    count: usize,
}

impl<L: Body> OnBackend for Loop<L> {
    type Output = usize;

    inlined! {
        fn run<B: Backend>(mut self, b: B) -> usize {
            Runs::<B, L>::all(b, &mut self.body, self.done, self.count)
        }

        fn run_scalar(self) -> usize {
            self.done
        }
    }
}

/// Runs iterations `done..count` in vectors, up to the first that leaves the loop or panics. Returns the number of
/// the iteration with which the scalar form goes on. With a float reduction, `done` is a multiple of 32.
#[cfg_attr(not(unoptimized_tests), inline(always))]
pub fn run<const TARGETS: u8, L: Body>(token: Token<TARGETS>, body: L, done: usize, count: usize) -> usize {
    first_that_suits!(
        (token, Loop { body, done, count }),
        if Token::<TARGETS>::TAKES_STEPS && (ALWAYS_STEPS || !L::SHAPE.is_serial()) => Token::on_backend,
        else no_steps
    )
}

/// `run`, or for a form that is never reached, a function that costs nothing to build.
pub const fn run_unless<const TARGETS: u8, L: Body>(is_unused: bool) -> fn(Token<TARGETS>, L, usize, usize) -> usize {
    if is_unused { |_, _, done, _| done } else { run }
}

#[inline(always)]
fn no_steps<const TARGETS: u8, L>(_: Token<TARGETS>, unrun: Loop<L>) -> usize {
    unrun.done
}
