//! Prints how a lane loop runs on each target, for `#[vkernel(explain)]`.

use super::driver::Body;
use super::explain::{Explainer, Note};
use super::shape::traits::UNWIELDY;
use crate::backend::Backend;
use crate::target::{Target, Token, targets};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{eprintln, format, string::String, sync::Mutex, vec::Vec};

/// One loop in the source. A generic kernel has a report for each choice of types.
pub struct Report {
    file: &'static str,
    line: usize,
    speculates: bool,
    /// Spares most calls the lock.
    latest: AtomicPtr<u8>,
    printed: Mutex<Vec<&'static str>>,
}

const TESTED: &str = "\n  Each step is tested first, and is left to scalar code if its iterations meet in an element, \
                      wrap an index, or enter a `serial()` block.";

impl Report {
    pub const fn new(file: &'static str, line: usize, speculates: bool) -> Self {
        Self { file, line, speculates, latest: AtomicPtr::new(core::ptr::null_mut()), printed: Mutex::new(Vec::new()) }
    }

    #[inline]
    pub fn print_once<const TARGETS: u8, L: Body>(&self, _: Token<TARGETS>, _: &L) {
        let types = core::any::type_name::<L>();
        if self.latest.load(Relaxed) != types.as_ptr().cast_mut() {
            self.latest.store(types.as_ptr().cast_mut(), Relaxed);
            self.print::<TARGETS, L>(types);
        }
    }

    #[cold]
    fn print<const TARGETS: u8, L: Body>(&self, types: &'static str) {
        let mut printed = self.printed.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if printed.contains(&types) {
            return;
        }
        printed.push(types);
        let mut text = Text::default();
        macro_rules! each_target {
            ($($(#[$doc:meta])* $Target:ident $name:ident $BIT:ident, $rank:literal, $cfg:tt $module:ident $features:tt;)*) => {$(
                #[cfg$cfg]
                if TARGETS & targets::$BIT != 0 {
                    text.add::<crate::backend::$module::$Target, L>(Target::$Target);
                }
            )*};
        }
        with_targets!(each_target!());
        let unoptimized = match TARGETS & targets::UNOPTIMIZED {
            0 => "",
            _ => "\n  This build is not optimised, so the loop runs as scalar code. With `--release`:",
        };
        let tested = if self.speculates { TESTED } else { "" };
        let (Self { file, line, .. }, current, text) = (self, Target::current(), text.finish());
        eprintln!("vdsl: the lane loop at {file}:{line}, where the target is {current}{unoptimized}{text}{tested}");
    }
}

/// What is said of each target, and the targets of which it is said.
#[derive(Default)]
struct Text {
    plans: Vec<(String, Vec<Target>)>,
    notes: Vec<(Note, Vec<Target>)>,
    targets: usize,
}

fn add_to<T: PartialEq>(groups: &mut Vec<(T, Vec<Target>)>, said: T, target: Target) {
    match groups.iter_mut().find(|group| group.0 == said) {
        Some((_, targets)) if targets.contains(&target) => {}
        Some((_, targets)) => targets.push(target),
        None => groups.push((said, [target].into())),
    }
}

fn listed(targets: &[Target]) -> String {
    targets.iter().map(|target| format!("{target}")).collect::<Vec<_>>().join(", ")
}

impl Text {
    #[allow(dead_code, reason = "an architecture may have no SIMD target")]
    fn add<B: Backend, L: Body>(&mut self, target: Target) {
        let (shape, plan) = (L::SHAPE, L::SHAPE.plan::<B>());
        let summary = match (plan.is_serial, plan.fewest_iterations()) {
            (true, _) if shape.has(UNWIELDY) && shape.most_lanes < super::plan::FEWEST_LANES => {
                "scalar code, because it loads what an iteration just before it stored".into()
            }
            (true, _) if shape.has(UNWIELDY) => "scalar code, because it copies a large value in each iteration".into(),
            (true, _) => {
                "scalar code, because vectors would lose more on the accesses than they gain on the rest".into()
            }
            (false, 1) => format!("vectors, {} lanes in a step, at any length", plan.whole_lanes),
            (false, fewest) => {
                format!("vectors, {} lanes in a step; scalar code below {fewest} iterations", plan.whole_lanes)
            }
        };
        add_to(&mut self.plans, summary, target);
        let notes = &mut |note| add_to(&mut self.notes, note, target);
        L::explain::<B>(&mut Explainer { lanes: plan.whole_lanes, notes, backend: PhantomData }, [None; 8]);
        self.targets += 1;
    }

    fn finish(mut self) -> String {
        self.plans.push(("scalar code".into(), [Target::Scalar].into()));
        let plans = self.plans.iter().map(|(summary, targets)| format!("\n  {}: {summary}", listed(targets)));
        self.notes.sort_by_key(|(note, _)| note.source);
        let notes = self.notes.iter().map(|(Note { source: (line, code), how, advice }, targets)| {
            let code = if code.is_empty() { String::new() } else { format!(", `{code}`") };
            let only = if targets.len() < self.targets { format!(" on {}", listed(targets)) } else { String::new() };
            let advice = if advice.is_empty() { String::new() } else { format!(" ({advice})") };
            format!("\n  line {line}{code}: {how}{only}{advice}")
        });
        plans.chain(notes).collect()
    }
}
