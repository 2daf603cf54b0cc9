//! What *depend* finds that a step has to do about the elements which iterations share.

use super::Id;
use super::flow::Proof;
use super::linear::Polynomial;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Dependences {
    /// What rustc has to confirm.
    pub proofs: Vec<Proof>,
    /// By the access at which the step deals with them.
    pub meetings: BTreeMap<Id, BTreeSet<Meeting>>,
    /// Whether two stores have one element in different iterations, so that their order matters.
    pub orders_stores: bool,
    /// Whether rows that are borrowed apart may turn out to be one.
    pub may_share_rows: bool,
    /// Whether what an inner loop loads from a slice that it stores to can decide that a step is given up.
    pub loads_steer: bool,
}

/// How an access meets a store to the same slice.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meeting {
    /// It loads what the store left this many iterations before, and can take that from the store's lanes.
    Earlier(usize, Id),
    /// As `Earlier` by one iteration, where every iteration stores what it loaded with some terms folded in.
    Scan(Id),
    /// As `Earlier`, where it cannot.
    Distance(usize),
    /// Its index is `gap` more than the store's, and both grow by `stride`.
    Gap { gap: Polynomial, stride: Polynomial, order: Order },
    /// Their indices move differently, so each step has to look.
    Courses { store: Id, other: Id, order: Order },
    /// The store is to one element, which the loop holds as a variable.
    Variable(Id),
}

/// What an access is to a store, in one iteration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Order {
    /// A load that comes before it.
    Load,
    /// A load that may come after it.
    Reload,
    Store,
}
