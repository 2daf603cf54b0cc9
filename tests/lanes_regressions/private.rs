//! Safe code that misuses the runtime's hidden items gets a wrong answer at worst.

#![forbid(unsafe_code)]

use crate::support::{on_each_target, outcome};
use std::cell::Cell;
use vdsl::__private::*;

#[derive(Clone, Copy)]
#[repr(u64)]
enum Slot {
    Number(u64),
    Byte(&'static u8),
}

/// Its shared accessor changes the variant after the exclusive one has shown where the number is.
struct Forgery<'a>(&'a mut [Cell<Slot>]);

impl Body for Forgery<'_> {
    const SHAPE: Shape = Shape::EMPTY.with(2, 8).with_bitmasks();

    fn reach(&self, count: usize) -> usize {
        count
    }

    fn run<B: Backend, const N: usize, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>) {
        let part = Part::new(
            Type::<Cell<Slot>>::NEW,
            |slot, _| {
                slot.set(Slot::Byte(&7));
                None
            },
            |slot, _| match slot.get_mut() {
                Slot::Number(number) => Some(at!(mut number)),
                Slot::Byte(_) => None,
            },
        );
        let lanes = Vector::<B, u64, N>::splat(step.backend, 16);
        Records::at(step, &mut *self.0, Stride::<1>, 0)
            .edit(step, Type::<u64>::NEW, |records| records.store_part(step, 0, &part, &[0], lanes, step.lanes()));
    }
}

#[test]
fn a_store_to_a_part_does_not_overwrite_a_reference() {
    on_each_target(|target| {
        let mut slots = vec![Cell::new(Slot::Number(0)); 256];
        dispatch::<{ targets::ALL }, _>(|token| run(token, Forgery(&mut slots), 0, 256));
        match slots[0].get() {
            Slot::Number(number) => assert_eq!(number == 16, target != vdsl::Target::Scalar),
            Slot::Byte(byte) => assert_ne!(std::hint::black_box(&raw const *byte).addr(), 16, "on {target}"),
        }
    });
}

/// Advances a step far past its run, and then loads.
struct Overrun<'a> {
    slice: &'a [u32],
    seen: &'a mut Vec<u32>,
    iteration: &'a mut usize,
}

impl Body for Overrun<'_> {
    const SHAPE: Shape = Shape::EMPTY.with(20, 4).with_divergent_loop(4, 4);

    fn reach(&self, count: usize) -> usize {
        count
    }

    fn run<B: Backend, const N: usize, Kind: RunKind>(&mut self, step: &mut Step<B, N, Kind>) {
        let mut step = *step;
        if Kind::WHOLE
            && let Some(window) = Contiguous::new(&step, self.slice, 0)
        {
            (0..1000).for_each(|_| step.advance());
            *self.iteration = step.iteration();
            self.seen.extend(window.load::<B, u32, N, Kind>(&step).to_array());
        }
    }
}

/// A position that went on growing could wrap round, to just before the end of the slice.
#[test]
fn a_step_stops_at_the_end_of_its_run() {
    on_each_target(|target| {
        let (all, mut seen, mut iteration) = ((0..999).collect::<Vec<u32>>(), Vec::new(), 0);
        let body = Overrun { slice: &all[..192], seen: &mut seen, iteration: &mut iteration };
        outcome(|| dispatch::<{ targets::ALL }, _>(|token| run(token, body, 0, 192)));
        assert_eq!((seen, iteration), (vec![], if target == vdsl::Target::Scalar { 0 } else { 192 }), "on {target}");
    });
}
