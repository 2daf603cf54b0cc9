//! Chooses the lane width of each mask, so that few have to be resized.

use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::*;

pub fn choose(p: &mut Program) {
    let mut entering = std::collections::HashMap::new();
    super::rebuild(p, &mut |p, statement, _| {
        match statement {
            Stmt::Let(id) => define(p, id),
            // A loop's lanes take the width of its own masks, rather than that of the lanes which enter it.
            Stmt::Set(slot, value) if p.loop_masks.contains(&slot) && !entering.contains_key(&slot) => {
                _ = entering.insert(slot, value)
            }
            Stmt::Set(slot, value) => [value].iter().chain(entering.get(&slot)).for_each(|&value| set(p, slot, value)),
            _ => {}
        }
        p.block.push(statement);
    });
}

/// Gives a mask that could have any width that of the other.
fn match_widths(p: &mut Program, a: Ty, b: Ty) {
    if p.types.anchor(a) == Anchor::Free || p.types.anchor(b) == Anchor::Free {
        p.types.unify(a, b);
    }
}

fn set(p: &mut Program, slot: Slot, value: Id) {
    if let Some(width) = p.slots[slot.0].mask {
        match_widths(p, width, p.width(value));
    }
}

fn define(p: &mut Program, id: Id) {
    let Node { op, args, repr } = p[id].clone();
    let has_width = |id: Id| id != Program::LANES && p.is_mask(id);
    let width = match (op, &args[..], repr.mask) {
        (Op::Select | Op::Increment, &[lanes, ..], _) if has_width(lanes) => {
            return match_widths(p, p.width(lanes), repr.ty);
        }
        (_, _, None) => return,
        (Op::Compare(_) | Op::Test(_) | Op::CastBelow, &[first, ..], _) => p.ty(first),
        (Op::ToMask, &[bools], _) if bools != Program::LANES && p.varies(bools) => Ty::BOOL,
        (Op::Not | Op::Pin | Op::Same, &[mask], _) | (Op::Returned(_), &[_, mask], _) => p.width(mask),
        (Op::Binary(_), &[a, b], _) => {
            if has_width(a) {
                match_widths(p, p.width(a), p.width(b));
            }
            p.width(b)
        }
        _ => return,
    };
    p.types.unify(p.width(id), width);
}
