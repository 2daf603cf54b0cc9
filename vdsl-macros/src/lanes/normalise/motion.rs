//! A rough idea of how each index moves, which chooses between rewrites that all keep the meaning.

use crate::lanes::ir::flow::Flow;
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::{Binary, Id, Op};

#[derive(Clone, Copy, PartialEq, PartialOrd, Ord, Eq)]
pub enum Motion {
    Fixed,
    /// It changes, but not with the iteration number.
    Uniform,
    /// It grows by one from each iteration to the next.
    Unit,
    Linear,
    Other,
}

#[derive(Default)]
pub struct Motions(Vec<Motion>);

impl Motions {
    pub fn of(&mut self, flow: &Flow, id: Id) -> Motion {
        for id in (self.0.len()..=id.0).map(Id) {
            let mut uses: Vec<Motion> = flow.uses(id).iter().map(|used| self.0[used.0]).collect();
            uses.sort_by(|a, b| b.cmp(a));
            let (most, next) = (uses.first().copied().unwrap_or(Motion::Fixed), uses.get(1));
            self.0.push(match flow[id].op {
                Op::Counter { .. } => Motion::Unit,
                Op::Get(_) | Op::Position => Motion::Uniform,
                Op::Argument(_) | Op::Invoke(_) => Motion::Other,
                Op::Length(_) => most.min(Motion::Uniform),
                _ if most < Motion::Unit => most,
                Op::Binary(Binary::Add | Binary::Sub) | Op::InChunk | Op::Cast if next < Some(&Motion::Unit) => most,
                Op::Binary(Binary::Add | Binary::Sub) => most.max(Motion::Linear),
                Op::Binary(Binary::Mul | Binary::Shl) | Op::Neg if next < Some(&Motion::Unit) => {
                    most.max(Motion::Linear)
                }
                _ => Motion::Other,
            });
        }
        self.0[id.0]
    }

    /// The position in its path and the motion of each of a place's indices that is not fixed.
    pub fn of_place(&mut self, flow: &Flow, place: &Place) -> Vec<(usize, Motion)> {
        let indices = place.path.iter().enumerate().filter_map(|(position, step)| match step {
            Projection::Index(index) => Some((position, self.of(flow, *index))),
            _ => None,
        });
        indices.filter(|&(_, motion)| motion != Motion::Fixed).collect()
    }

    /// For a place that is inside the iteration's own element by an index that changes: that index's position.
    pub fn inside_element(&mut self, flow: &Flow, place: &Place) -> Option<usize> {
        match self.of_place(flow, place)[..] {
            [(_, Motion::Unit | Motion::Linear), (position, _), ..] => Some(position),
            _ => None,
        }
    }
}
