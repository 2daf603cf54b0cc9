//! Finds stores to the channels of a record whose values are all computed alike. See the runtime's `channels`.

use super::*;
use std::collections::BTreeMap;

/// The most operations that all channels share. Each chunk computes them again.
const MAX_SHARED: usize = 3;
const MAX_STEPS: usize = 200;

/// What is done for all channels at once.
pub struct Step {
    /// The value in each channel.
    pub values: Vec<Id>,
    pub kind: Kind,
}

pub enum Kind {
    /// Of the records of this window.
    Load(usize),
    Splat,
    /// The same number as an earlier step, if its type turns out to be a lane and these calls the primitive's own.
    Same(usize, Vec<usize>),
    /// The first channel's operation, with an earlier step for each argument that varies.
    Operation(Vec<Option<usize>>),
}

/// The steps that compute a window's stores, each after those that it uses.
pub fn channels(p: &Program, window: usize) -> Option<Vec<Step>> {
    let stores = p.stores_to(window).map(|store| match store {
        (Effect::Store(address, value), Program::LANES) if is_channel(p, address) => Some(*value),
        _ => None,
    });
    let values = stores.collect::<Option<Vec<Id>>>().filter(|values| (2..=4).contains(&values.len()))?;
    let mut finder = Finder { p, known: BTreeMap::new(), sets: BTreeMap::new(), steps: Vec::new(), shared: 0 };
    finder.survey()?;
    finder.step(values, 0)?;
    let loads = finder.steps.iter().any(|step| matches!(step.kind, Kind::Load(_)));
    (loads && finder.shared <= MAX_SHARED).then_some(finder.steps)
}

fn is_channel(p: &Program, address: &Address) -> bool {
    let Index::Window(window, _) = address.index else { return false };
    let has_several = match p.windows[window].stride {
        Stride::Literal(1) => address.part.is_some(),
        Stride::Literal(stride) => (2..=4).contains(&stride),
        Stride::Named(_) => true,
        Stride::Backwards => false,
    };
    has_several && address.part.iter().flat_map(|(_, inner)| inner).all(|&index| !p.varies(index))
}

struct Finder<'a> {
    p: &'a Program,
    /// The values that are defined before the first effect. A slot's is what it was set to.
    known: BTreeMap<Id, Id>,
    /// What each slot holds, if that is known.
    sets: BTreeMap<usize, Id>,
    steps: Vec<Step>,
    shared: usize,
}

impl Finder<'_> {
    /// `None` if memory may change before the first effect.
    fn survey(&mut self) -> Option<()> {
        self.known.extend(self.p.hoisted.iter().map(|&id| (id, id)));
        for statement in self.p.block.iter().take_while(|statement| !matches!(statement, Stmt::Effect(..))) {
            match *statement {
                Stmt::Let(id) => {
                    let set = if let Op::Get(slot) = self.p[id].op { self.sets.get(&slot.0) } else { None };
                    self.known.insert(id, set.and_then(|set| self.known.get(set)).copied().unwrap_or(id));
                }
                Stmt::Set(slot, value) => _ = self.sets.insert(slot.0, value),
                _ => {
                    let mut has_effect = false;
                    walk(std::slice::from_ref(statement), &mut |inner| match inner {
                        Stmt::Set(slot, _) => _ = self.sets.remove(&slot.0),
                        inner => has_effect |= matches!(inner, Stmt::Effect(..)),
                    });
                    if has_effect {
                        return None;
                    }
                }
            }
        }
        Some(())
    }

    fn step(&mut self, values: Vec<Id>, depth: usize) -> Option<usize> {
        let values = values.iter().map(|id| self.known.get(id).copied()).collect::<Option<Vec<Id>>>()?;
        if let Some(earlier) = self.steps.iter().position(|step| step.values == values) {
            return Some(earlier);
        }
        if depth.max(self.steps.len()) >= MAX_STEPS {
            return None;
        }
        let kind = self.kind(&values, depth + 1)?;
        self.steps.push(Step { values, kind });
        Some(self.steps.len() - 1)
    }

    fn kind(&mut self, values: &[Id], depth: usize) -> Option<Kind> {
        let (p, first) = (self.p, &self.p[values[0]]);
        let is_like = |id: &Id| name(p, *id) == name(p, values[0]) && p.is_mask(*id) == p.is_mask(values[0]);
        let operands = |k: usize| values.iter().map(|&id| p[id].args.get(k).copied()).collect::<Option<Vec<Id>>>();
        name(p, values[0]).filter(|_| values.iter().all(is_like))?;
        Some(match &first.op {
            Op::Load(Address { index: Index::Window(window, _), .. }) => Kind::Load(*window),
            Op::Splat => Kind::Splat,
            Op::AsLane | Op::OfLanes(_) | Op::Same => Kind::Same(self.step(operands(0)?, depth)?, Vec::new()),
            Op::Returned(_) => {
                let callee = |call: Id| if let Op::Call(callee, _) = p[call].op { Some(callee) } else { None };
                let callees = operands(0)?.into_iter().map(callee).collect::<Option<_>>()?;
                Kind::Same(self.step(operands(1)?, depth)?, callees)
            }
            op => {
                if values.iter().all(|id| *id == values[0]) {
                    let is_slow = matches!(op, Op::Method(_) | Op::Binary(Binary::Div | Binary::Rem));
                    self.shared += if is_slow { MAX_SHARED + 1 } else { 1 };
                }
                let mut steps = Vec::new();
                for (k, &arg) in first.args.iter().enumerate() {
                    let own = operands(k)?;
                    let step = match p.varies(arg) && arg != Program::LANES {
                        true => Some(self.step(own, depth)?),
                        false => own.iter().all(|id| *id == arg).then_some(None)?,
                    };
                    // One name cannot stand for two steps.
                    first.args.iter().zip(&steps).all(|(id, earlier)| *id != arg || *earlier == step).then_some(())?;
                    steps.push(step);
                }
                Kind::Operation(steps)
            }
        })
    }
}

/// What a value's channels must have in common. `None` if its lanes depend on each other, or on where they are.
fn name(p: &Program, id: Id) -> Option<String> {
    let Node { op, args, repr } = &p[id];
    let is_lane = p.types.is_lane(repr.ty) && p.varies(id);
    Some(match op {
        Op::Load(address @ Address { index: Index::Window(window, _), .. }) if is_channel(p, address) => {
            format!("load {window}")
        }
        Op::OfLanes(nest) if **nest != Nest::Leaf => return None,
        Op::AsLane | Op::OfLanes(_) | Op::Same if p.varies(id) => "same".into(),
        Op::Returned(_) if args.len() == 2 => "returned".into(),
        Op::Select if p.varies(id) => format!("select {}", p.varies(args[0])),
        _ if !is_lane => return None,
        Op::Splat => "splat".into(),
        Op::CastThrough(ty) => format!("through {}", p.types.root(*ty).0),
        Op::SaturatingCast => "saturating".into(),
        Op::ToMask => "to mask".into(),
        Op::FromMask => "from mask".into(),
        Op::Increment => "increment".into(),
        Op::Binary(_) | Op::Compare(_) | Op::Method(_) | Op::Counted(_) | Op::Test(_) | Op::Byte(_) => {
            op.pure_name()?
        }
        Op::Neg | Op::Not | Op::Cast | Op::Retype => op.pure_name()?,
        _ => return None,
    })
}
