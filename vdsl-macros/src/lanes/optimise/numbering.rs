//! Gives equal vectors one name. LLVM would do so for arithmetic, but not for a gather, and only after it has spent time on both.

use crate::lanes::ir::types::Ty;
use crate::lanes::ir::*;
use std::collections::HashMap;

/// An operation, its type, whether it varies, and what it is made of.
type Key = (String, Ty, bool, Vec<Id>);

#[derive(Default)]
struct Numbering {
    /// The values that are in scope.
    known: HashMap<Key, Id>,
    replaced: HashMap<Id, Id>,
}

pub fn share(p: &mut Program) {
    let (mut numbering, mut block) = (Numbering::default(), std::mem::take(&mut p.block));
    numbering.block(p, &mut block);
    p.block = block;
    p.result.iter_mut().flat_map(|(_, leaves)| leaves).for_each(|id| numbering.rename(id));
}

impl Numbering {
    fn rename(&self, id: &mut Id) {
        *id = self.replaced.get(id).copied().unwrap_or(*id);
    }

    fn block(&mut self, p: &mut Program, statements: &mut Vec<Stmt>) {
        let mut added = Vec::new();
        statements.retain_mut(|statement| {
            statement.visit(&mut |id| self.rename(id));
            statement.bodies().into_iter().for_each(|body| self.block(p, body));
            let Stmt::Let(id) = *statement else { return true };
            p.nodes[id.0].visit(&mut |id| self.rename(id));
            let Some(key) = key(p, id) else { return true };
            let twin = self.known.get(&key).copied().or_else(|| self.wider_load(p, id, key.clone()));
            match twin {
                Some(twin) => _ = self.replaced.insert(id, twin),
                None => added.extend(self.known.insert(key.clone(), id).is_none().then_some(key)),
            }
            twin.is_none()
        });
        added.iter().for_each(|key| _ = self.known.remove(key));
    }

    /// The same load in more lanes.
    fn wider_load(&self, p: &Program, id: Id, mut key: Key) -> Option<Id> {
        if !matches!(p[id].op, Op::Load(_)) {
            return None;
        }
        loop {
            key.3[0] = p.operands(key.3[0], Binary::And)?.0;
            if let Some(&twin) = self.known.get(&key) {
                return Some(twin);
            }
        }
    }
}

fn key(p: &Program, id: Id) -> Option<Key> {
    let Node { op, args, repr } = &p[id];
    let name = match op {
        // A mask's width suits its use, so a comparison is not shared.
        _ if p.is_mask(id) || p.followed.contains(&id) => return None,
        Op::Load(address) if !p.areas.contains_key(&p.slice_of(address)) => {
            let part = address.part.as_ref().map(|(part, _)| part);
            match address.index {
                Index::Window(window, offset) => format!("{part:?} of window {window} + {offset}"),
                Index::Each(_) => format!("{part:?} of gather from {}", p.slice_of(address)),
                _ => return None,
            }
        }
        Op::Counter { wraps } => format!("counter {wraps}"),
        Op::Splat | Op::FromMask => "vector".into(),
        _ => op.pure_name()?,
    };
    Some((name, p.types.root(repr.ty), p.varies(id), [&args[..], &op.named_values()].concat()))
}
