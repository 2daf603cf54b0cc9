//! The inputs of a generated kernel, and the comparison of its results.

use crate::generator::machine::{Lanes, Machine, slot};
use crate::generator::{Kernel, NOTES, TABLE};
use crate::support::{emulated, on_each_target};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use vdsl::{Int, Mask, Simd};

pub struct State<T, const N: usize> {
    pub unseen: Simd<T, N>,
}

/// A number that logs each time it is read.
pub struct Noted<'a, T>(T, &'a RefCell<Vec<usize>>);

impl<T: Number> std::ops::Deref for Noted<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.1.borrow_mut().push(self.0.into() as usize);
        &self.0
    }
}

pub trait Number: Int + Into<i128> + TryFrom<i128, Error: std::fmt::Debug> {}
impl<T: Int + Into<i128> + TryFrom<i128, Error: std::fmt::Debug>> Number for T {}

#[derive(Debug, PartialEq)]
struct Outcome {
    /// The parameters up to the mask, unless it panicked.
    returned: Option<Vec<Lanes>>,
    unseen: Lanes,
    out: Lanes,
    log: Vec<usize>,
}

/// Mostly small values. In some runs all lanes agree, so that branches are skipped.
fn inputs(kernel: &Kernel, run: u64) -> Machine {
    let (mut random, lanes) = (fastrand::Rng::with_seed(run), kernel.lanes);
    let (spread, wild) = (random.choice([1, 2, 4, 8, 11]).unwrap(), random.choice([0, 0, 1, 6]).unwrap());
    let mut machine = Machine { lanes, active: (1 << lanes) - 1, ..Machine::default() };
    for number in 0..slot::PARAMETERS {
        let (ty, least) = (kernel.types[(number == slot::C) as usize], random.i128(0..4));
        let (length, any) = match number {
            slot::WIDE => (2 * lanes, false),
            slot::SOURCE | slot::OUT => (TABLE, false),
            _ => (lanes, number == slot::MASK),
        };
        let mut lane = || match random.u8(..16) < wild {
            _ if any => (least + random.i128(0..spread)) % 2,
            true => ty.wrap(random.i128(..) >> random.u32(60..128)),
            false => least + random.i128(0..spread),
        };
        *machine.place(number) = (0..length).map(|_| lane()).collect();
    }
    machine
}

fn array<T: Number, const N: usize>(machine: &Machine, slot: usize) -> [T; N] {
    std::array::from_fn(|lane| machine.variables[&slot][lane].try_into().unwrap())
}

fn lanes<T: Into<i128>, const N: usize>(array: [T; N]) -> Lanes {
    array.map(Into::into).into()
}

type Values<T, U, M, const N: usize, const W: usize> = (Simd<T, N>, Simd<T, N>, Simd<U, N>, Simd<T, W>, Mask<M, N>);
type Compiled<T, V, const N: usize> = fn(V, &mut State<T, N>, &[T; TABLE], &mut [T], &[Noted<T>]) -> V;

pub fn compare<T: Number, U: Number, M: Int, const N: usize, const W: usize>(
    seed: u64,
    file: &str,
    compiled: Compiled<T, Values<T, U, M, N, W>, N>,
) {
    check(seed, file, &|given| {
        let (log, mut out) = (RefCell::default(), array::<T, TABLE>(given, slot::OUT));
        let notes: Vec<_> = (0..NOTES as i128).map(|number| Noted(number.try_into().unwrap(), &log)).collect();
        let [a, b, unseen] = [slot::A, slot::B, slot::UNSEEN].map(|slot| array(given, slot).into());
        let mask = Mask::from_array(array::<u8, N>(given, slot::MASK).map(|lane| lane == 1));
        let (values, mut state) =
            ((a, b, array(given, slot::C).into(), array(given, slot::WIDE).into(), mask), State { unseen });
        let run = AssertUnwindSafe(|| compiled(values, &mut state, &array(given, slot::SOURCE), &mut out, &notes));
        let returned = catch_unwind(run).ok().map(|(a, b, c, wide, mask)| {
            let (a, b) = (lanes(a.to_array()), lanes(b.to_array()));
            vec![a, b, lanes(c.to_array()), lanes(wide.to_array()), lanes(mask.to_array())]
        });
        Outcome { returned, unseen: lanes(state.unseen.to_array()), out: lanes(out), log: log.take() }
    });
}

fn modelled(kernel: &Kernel, run: u64) -> Outcome {
    let mut model = inputs(kernel, run);
    let returned = (kernel.body.run)(&mut model).map(|()| (0..=slot::MASK).map(|slot| model.get(slot)).collect());
    Outcome { returned, unseen: model.get(slot::UNSEEN), out: model.get(slot::OUT), log: model.log }
}

fn check(seed: u64, file: &str, run_compiled: &dyn Fn(&Machine) -> Outcome) {
    let kernel = Kernel::new(seed);
    for run in 0..if emulated() { 20 } else { 200 } {
        let (given, want) = (inputs(&kernel, run), modelled(&kernel, run));
        on_each_target(|target| {
            assert_eq!(run_compiled(&given), want, "{file} on {target}, from {:?}", given.variables)
        });
    }
}

/// A kernel that panics early would test little.
#[test]
fn most_runs_reach_the_end() {
    let finished = (0..200).filter(|&seed| modelled(&Kernel::new(seed), seed).returned.is_some()).count();
    assert!((100..200).contains(&finished), "{finished} of 200");
}
