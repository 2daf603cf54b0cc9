//! How a step uses memory and what can stop it, which decides the kinds of run that it can be part of.

use super::*;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Usage {
    /// How many calls there are by each name.
    pub calls: std::collections::HashMap<String, usize>,
    pub windows: Vec<WindowUsage>,
    /// Whether a step that is given up has updates to undo.
    pub undoes: bool,
    /// Whether the step is one test that leaves the loop, and nothing else.
    pub is_search: bool,
    /// Whether a step may stop at the edge of a slice, though no lane leaves the loop.
    pub has_edges: bool,
    /// Whether there is an effect other than a reduction.
    pub has_effects: bool,
    /// Whether running an iteration twice would change a result.
    pub accumulates: bool,
}

#[derive(Clone, Default)]
pub struct WindowUsage {
    /// Whether every iteration takes its next lane.
    pub contiguous: bool,
    /// Whether all lanes use the first element of their records, which is then in bounds.
    anchored: bool,
    pub loads_parts: bool,
    loaded: bool,
    loads_wholes: bool,
    pub stored: bool,
}

impl WindowUsage {
    pub fn is_in_place(&self) -> bool {
        self.loaded && self.stored && !self.loads_wholes
    }
}

impl Usage {
    /// Whether the statement itself gives up the step where the plain loop leaves or panics.
    pub fn can_stop(&self, p: &Program, statement: &Stmt) -> bool {
        let is_checked =
            |address: &Address| !matches!(address.index, Index::Window(window, _) if self.windows[window].contiguous);
        match statement {
            Stmt::Let(id) => match &p[*id].op {
                Op::Load(address) | Op::Row(address) => is_checked(address),
                op => matches!(op, Op::Call(..)),
            },
            Stmt::Check(address, _) => is_checked(address),
            other => matches!(other, Stmt::Leave { .. } | Stmt::Room { .. }),
        }
    }

    /// Returns whether the access can give up the step.
    fn access(&mut self, address: &Address, lanes: Id) -> bool {
        match address.index {
            Index::Window(window, offset) => {
                self.windows[window].contiguous &= address.part.is_none();
                self.windows[window].anchored |= offset == 0 && lanes == Program::LANES;
                false
            }
            Index::Strided(..) => {
                self.has_edges = true;
                true
            }
            _ => true,
        }
    }

    fn effect(&mut self, effect: &Effect, lanes: Id) {
        self.has_effects = true;
        match effect {
            Effect::Store(address, _) => {
                self.access(address, lanes);
                match address.index {
                    Index::Window(window, _) => self.windows[window].stored = true,
                    _ => self.accumulates = true,
                }
            }
            Effect::Remember(..) => {}
            Effect::Update { undoable, .. } => (self.undoes, self.accumulates) = (self.undoes || *undoable, true),
            Effect::Compress { .. } | Effect::Push(..) | Effect::Latest(..) | Effect::SetState(..) => {
                self.accumulates = true
            }
        }
    }
}

impl Program {
    /// Each store to a window, with its lanes. They are all at the end of the step.
    pub fn stores_to(&self, window: usize) -> impl Iterator<Item = (&Effect, Id)> {
        self.block.iter().filter_map(move |statement| match statement {
            Stmt::Effect(store @ Effect::Store(Address { index: Index::Window(own, _), .. }, _), lanes) => {
                (*own == window).then_some((store, *lanes))
            }
            _ => None,
        })
    }

    /// The load from a window that every step makes, if there is one.
    pub fn load_from(&self, window: usize) -> Option<Id> {
        self.block.iter().find_map(|statement| match *statement {
            Stmt::Let(id) if matches!(self[id].op, Op::Load(Address { index: Index::Window(own, _), .. }) if own == window) => Some(id),
            _ => None,
        })
    }

    /// The slices that are written, and not only through one window.
    fn crowded_slices(&self) -> BTreeSet<usize> {
        let mut ways: BTreeSet<_> =
            self.windows.iter().enumerate().map(|(k, window)| (window.slice, Some(k))).collect();
        walk(&self.block, &mut |statement| {
            let address = match statement {
                Stmt::Let(id) => match &self[*id].op {
                    Op::Load(address) => address,
                    _ => return,
                },
                Stmt::Check(address, _) => address,
                Stmt::Room { slice, .. } => return ways.extend([(*slice, None)]),
                _ => return,
            };
            ways.extend((!matches!(address.index, Index::Window(..))).then(|| (self.slice_of(address), None)));
        });
        let pairs = ways.iter().zip(ways.iter().skip(1));
        pairs.filter(|(a, b)| a.0 == b.0 && self.slices[a.0].written).map(|(a, _)| a.0).collect()
    }

    pub fn usage(&self) -> Usage {
        // A contiguous window borrows its slice for a whole run.
        let crowded = self.crowded_slices();
        let windows = self.windows.iter().map(|window| WindowUsage {
            contiguous: window.always
                && !crowded.contains(&window.slice)
                && matches!(window.stride, Stride::Literal(1))
                && self.slices[window.slice].lanes.is_some(),
            ..WindowUsage::default()
        });
        let (mut usage, mut stops) = (Usage { windows: windows.collect(), ..Usage::default() }, 0);
        walk(&self.block, &mut |statement| match statement {
            Stmt::Let(id) => match &self[*id].op {
                Op::Load(address) | Op::Row(address) => {
                    stops += usage.access(address, self[*id].args[0]) as usize;
                    if let Index::Window(window, _) = address.index {
                        usage.windows[window].loaded = true;
                        usage.windows[window].loads_wholes |= !self.types.is_lane(self.ty(*id));
                        usage.windows[window].loads_parts |= address.part.is_some();
                    } else if let Source::Slice(slice) = address.source {
                        usage.accumulates |= self.slices[slice].written;
                    }
                }
                Op::Call(callee, _) => {
                    *usage.calls.entry(self.callees[*callee].target.name()).or_default() += 1;
                    stops += 1;
                }
                _ => {}
            },
            Stmt::Check(address, lanes) => stops += usage.access(address, *lanes) as usize,
            Stmt::Exact { .. } => usage.has_edges = true,
            Stmt::Leave { .. } | Stmt::Room { .. } => stops += 1,
            // A test in it would run more than once.
            Stmt::Loop(_) => stops += 2,
            Stmt::Reduce { .. } => usage.accumulates = true,
            Stmt::Effect(effect, lanes) => usage.effect(effect, *lanes),
            Stmt::Fill(_)
            | Stmt::Touch { .. }
            | Stmt::Wait(_)
            | Stmt::Set(..)
            | Stmt::If(..)
            | Stmt::BreakUnless(_) => {}
        });
        for (window, used) in self.windows.iter().zip(&usage.windows) {
            usage.has_edges |= !(window.always && used.anchored) || matches!(window.stride, Stride::Named(_));
            // Only a contiguous window keeps what a repeated iteration loads.
            usage.accumulates |=
                self.slices[window.slice].written && used.loaded && !(used.contiguous && used.is_in_place());
        }
        // The scalar form may have changed anything since the iterations before a resumed run.
        usage.accumulates |= self.speculates || !crowded.is_empty();
        usage.is_search = stops == 1
            && self.result.is_none()
            && usage.windows.iter().all(|window| window.contiguous)
            && !(usage.has_edges || usage.has_effects || usage.accumulates);
        usage
    }
}
