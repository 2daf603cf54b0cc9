//! Adds values to a program, converting between uniform values, vectors and masks as each operation needs.

use super::types::{Anchor, Ty};
use super::*;
use crate::collections::Collect;
use std::hash::{DefaultHasher, Hash, Hasher};

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Program {
    pub fn rate(&self, id: Id) -> Rate {
        self[id].repr.rate
    }

    pub fn ty(&self, id: Id) -> Ty {
        self[id].repr.ty
    }

    pub fn varies(&self, id: Id) -> bool {
        self.rate(id) == Rate::Varying
    }

    pub fn is_mask(&self, id: Id) -> bool {
        self[id].repr.mask.is_some()
    }

    pub fn unify(&mut self, a: Id, b: Id) {
        self.types.unify(self.ty(a), self.ty(b));
    }

    pub fn as_integer(&self, id: Id) -> Option<i128> {
        match self[id].op {
            Op::Integer(value) => Some(value),
            Op::Splat | Op::ToMask | Op::Divisor => self.as_integer(self[id].args[0]),
            _ => None,
        }
    }

    /// The invariant start of a counter.
    pub fn counter_start(&self, id: Id) -> Option<Id> {
        matches!(self[id].op, Op::Counter).then(|| self[id].args[0])
    }

    /// Makes a value without placing it anywhere.
    pub fn create(&mut self, op: Op, args: Vec<Id>, repr: Repr) -> Id {
        let hash = hash_of(self.nodes.len());
        self.nodes.push(Node { op, args, repr, hash, literal: false });
        Id(self.nodes.len() - 1)
    }

    /// Adds a value that is computed here in every step.
    pub fn place(&mut self, op: Op, args: Vec<Id>, ty: Ty, rate: Rate) -> Id {
        self.place_as(op, args, Repr { ty, rate, mask: None })
    }

    pub fn place_as(&mut self, op: Op, args: Vec<Id>, repr: Repr) -> Id {
        let id = self.create(op, args, repr);
        self.block.push(Stmt::Let(id));
        id
    }

    pub fn place_mask(&mut self, op: Op, args: Vec<Id>, width: Ty) -> Id {
        self.place_as(op, args, Repr { ty: Ty::BOOL, rate: Rate::Varying, mask: Some(width) })
    }

    /// Adds an invariant value, unless there is one with this hash already.
    fn invariant(&mut self, op: Op, args: Vec<Id>, ty: Ty, hash: u64, literal: bool) -> Id {
        if let Some(&known) = self.shared.get(&hash) {
            self.types.unify(self.ty(known), ty);
            return known;
        }
        let id = self.create(op, args, Repr { ty, rate: Rate::Invariant, mask: None });
        (self.nodes[id.0].hash, self.nodes[id.0].literal) = (hash, literal);
        self.shared.insert(hash, id);
        self.prelude.push(id);
        id
    }

    /// Adds an operation with no effect, at the rate of its arguments. `name` tells it from others on them.
    fn pure(&mut self, op: Op, name: impl Hash, args: Vec<Id>, ty: Ty) -> Id {
        let rate = args.iter().map(|&arg| self.rate(arg)).max().unwrap_or(Rate::Invariant);
        if rate != Rate::Invariant {
            return self.place(op, args, ty, rate);
        }
        // Beside a value of known type, a literal's number is all there is to it.
        let shift = matches!(op, Op::Binary(Binary::Shl | Binary::Shr));
        let typed =
            matches!(op, Op::Binary(_)) && args.iter().take(if shift { 1 } else { 2 }).any(|&arg| !self[arg].literal);
        let hashes: Vec<u64> = args
            .iter()
            .map(|&arg| self.as_integer(arg).filter(|_| typed).map_or(self[arg].hash, hash_of))
            .collect_vec();
        let literal = !typed && args.iter().any(|&arg| self[arg].literal) && !matches!(op, Op::Cast);
        self.invariant(op, args, ty, hash_of((name, hashes)), literal)
    }

    /// A literal of the user's, at the address `site`.
    pub fn literal(&mut self, op: Op, ty: Ty, site: impl Hash) -> Id {
        self.invariant(op, Vec::new(), ty, hash_of(site), true)
    }

    pub fn integer(&mut self, value: i128, ty: Ty) -> Id {
        let name = self.types.primitive(ty).ok_or(self.types.root(ty));
        self.literal(Op::Integer(value), ty, (value, name))
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        self.integer(value as i128, Ty::BOOL)
    }

    /// A value from outside the loop. Its type is inferred unless `ty` gives it.
    pub fn input(&mut self, input: Input, name: impl Hash, ty: Option<Ty>) -> Id {
        let ty = ty.unwrap_or_else(|| self.types.fresh(Anchor::Pending));
        let args = match &input {
            Input::Value(place) | Input::Missing(place) | Input::Length(place) | Input::Around(_, place, _) => {
                place.indices()
            }
            Input::Code(_) => Vec::new(),
        };
        let hash = hash_of((std::mem::discriminant(&input), name));
        let id = self.invariant(Op::Input(input), args, ty, hash, false);
        self.types.offer(ty, Anchor::Input(id));
        id
    }

    pub fn iteration(&mut self) -> Id {
        self.place(Op::Iteration, Vec::new(), Ty::USIZE, Rate::Uniform)
    }

    /// Adds the vector form of a uniform value, before the steps if it can be.
    pub fn spread(&mut self, op: Op, scalar: Id, repr: Repr) -> Id {
        if self.rate(scalar) != Rate::Invariant {
            return self.place_as(op, vec![scalar], repr);
        }
        // A mask's width depends on its use, so each is made anew.
        let key = hash_of((std::mem::discriminant(&op), scalar, repr.mask));
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let id = self.create(op, vec![scalar], repr);
        self.hoisted.push(id);
        self.shared.insert(key, id);
        id
    }

    pub fn vector(&mut self, id: Id) -> Id {
        let repr = Repr { ty: self.ty(id), rate: Rate::Varying, mask: None };
        match (self.varies(id), self.is_mask(id)) {
            (false, _) => self.spread(Op::Splat, id, repr),
            (true, true) => self.place_as(Op::FromMask, vec![id], repr),
            (true, false) => id,
        }
    }

    /// The lanes in which a `bool` is true.
    pub fn mask(&mut self, id: Id) -> Id {
        self.types.unify(self.ty(id), Ty::BOOL);
        let any_width = self.types.fresh(Anchor::Free);
        match self[id].op {
            Op::Lanes => self.place_mask(Op::ToMask, vec![id], any_width),
            _ if self.is_mask(id) => id,
            _ if self.varies(id) => self.place_mask(Op::ToMask, vec![id], Ty::BOOL),
            _ => self.spread(Op::ToMask, id, Repr { ty: Ty::BOOL, rate: Rate::Varying, mask: Some(any_width) }),
        }
    }

    pub fn width(&self, mask: Id) -> Ty {
        self[mask].repr.mask.unwrap_or(Ty::BOOL)
    }

    /// Gives a mask that could have any width that of the other.
    pub fn match_widths(&mut self, a: Ty, b: Ty) {
        if self.types.anchor(a) == Anchor::Free || self.types.anchor(b) == Anchor::Free {
            self.types.unify(a, b);
        }
    }

    /// `And`, `Or` or `Xor` of two sets of lanes, with the width of the second.
    fn combine(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let (a, b) = if matches!(self[b].op, Op::Lanes) { (b, a) } else { (a, b) };
        let a = if op == Binary::And && matches!(self[a].op, Op::Lanes) { a } else { self.mask(a) };
        let b = self.mask(b);
        if !matches!(self[a].op, Op::Lanes) {
            self.match_widths(self.width(a), self.width(b));
        }
        self.place_mask(Op::Binary(op), vec![a, b], self.width(b))
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Or, a, b)
    }

    pub fn any(&mut self, lanes: Id) -> Id {
        self.place(Op::Any, vec![lanes], Ty::BOOL, Rate::Uniform)
    }

    pub fn not(&mut self, a: Id) -> Id {
        if self.is_mask(a) {
            let a = self.mask(a);
            return self.place_mask(Op::Not, vec![a], self.width(a));
        }
        self.pure(Op::Not, "not", vec![a], self.ty(a))
    }

    pub fn neg(&mut self, a: Id) -> Id {
        self.pure(Op::Neg, "neg", vec![a], self.ty(a))
    }

    /// The values as vectors if any of them varies.
    fn alike(&mut self, ids: &[Id]) -> Vec<Id> {
        let varying = ids.iter().any(|&id| self.varies(id));
        ids.iter().map(|&id| if varying { self.vector(id) } else { id }).collect_vec()
    }

    /// Never panics: see the runtime's `lane_div`.
    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        if matches!(op, Binary::Shl | Binary::Shr) {
            let a = if self.varies(b) { self.vector(a) } else { a };
            return self.pure(Op::Binary(op), op, vec![a, b], self.ty(a));
        }
        self.unify(a, b);
        let logic = matches!(op, Binary::And | Binary::Or | Binary::Xor);
        match (op, self.as_integer(a)) {
            (Binary::Mul, Some(1)) if self.types.same(self.ty(a), Ty::USIZE) => return b,
            (Binary::Add, Some(0)) if self.types.same(self.ty(a), Ty::USIZE) => return b,
            _ if logic && (self.is_mask(a) || self.is_mask(b)) => return self.combine(op, a, b),
            _ => {}
        }
        if op == Binary::And
            && let Some(bit) = self.extracted_bit(a, b)
        {
            return self.place(Op::FromMask, vec![bit], self.ty(a), Rate::Varying);
        }
        if matches!(op, Binary::Div | Binary::Rem) && self.varies(a) && !self.varies(b) {
            let divisor = self.spread(Op::Divisor, b, Repr { ty: self.ty(b), rate: Rate::Uniform, mask: None });
            return self.place(Op::Binary(op), vec![a, divisor], self.ty(a), Rate::Varying);
        }
        let args = self.alike(&[a, b]);
        self.pure(Op::Binary(op), op, args, self.ty(a))
    }

    pub fn compare(&mut self, op: Compare, a: Id, b: Id) -> Id {
        self.unify(a, b);
        if matches!(op, Compare::Eq | Compare::Ne) && (self.is_mask(a) || self.is_mask(b)) {
            let differ = self.combine(Binary::Xor, a, b);
            return if op == Compare::Eq { self.not(differ) } else { differ };
        }
        if op == Compare::Eq
            && let Some(mask) = self.tested_bit(a, b)
        {
            return mask;
        }
        if let Some(mask) = self.compared_counter(op, a, b).or_else(|| self.compared_index(op, a, b)) {
            return mask;
        }
        if let Some(mask) = self.compared_phase(op, a, b) {
            return mask;
        }
        self.predicate(Op::Compare(op), ("compare", op), &[a, b])
    }

    /// A method of `Vector` that gives a mask.
    pub fn test(&mut self, name: &'static str, args: &[Id]) -> Id {
        self.predicate(Op::Test(name), name, args)
    }

    fn predicate(&mut self, op: Op, name: impl Hash, args: &[Id]) -> Id {
        let args = self.alike(args);
        let ty = self.ty(args[0]);
        if self.varies(args[0]) { self.place_mask(op, args, ty) } else { self.pure(op, name, args, Ty::BOOL) }
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.unify(then, otherwise);
        self.types.unify(self.ty(condition), Ty::BOOL);
        if [condition, then, otherwise].iter().all(|&id| !self.varies(id)) {
            return self.pure(Op::Select, "select", vec![condition, then, otherwise], self.ty(then));
        }
        if self.types.same(self.ty(then), Ty::BOOL) {
            let condition = self.mask(condition);
            return match (self.as_integer(then), self.as_integer(otherwise)) {
                (_, Some(0)) => self.and(condition, then),
                (Some(1), _) => self.or(condition, otherwise),
                _ => {
                    let differ = self.combine(Binary::Xor, then, otherwise);
                    let flipped = self.and(condition, differ);
                    self.combine(Binary::Xor, flipped, otherwise)
                }
            };
        }
        let condition =
            if self.varies(condition) && !self.is_mask(condition) { self.mask(condition) } else { condition };
        if self.is_mask(condition) && condition != Self::LANES {
            self.match_widths(self.width(condition), self.ty(then));
        }
        let args = vec![condition, self.vector(then), self.vector(otherwise)];
        self.place(Op::Select, args, self.ty(then), Rate::Varying)
    }

    pub fn cast(&mut self, a: Id, ty: Ty) -> Id {
        if self.types.same(self.ty(a), ty) {
            return a;
        }
        if self.is_mask(a) {
            return self.place(Op::FromMask, vec![a], ty, Rate::Varying);
        }
        if self.varies(a) {
            if let Some(clamped) = self.clamped_to(a, ty) {
                return self.place(Op::SaturatingCast, vec![clamped], ty, Rate::Varying);
            }
            if let Some(phase) = self.phase(a) {
                return self.converted(Op::Cast, phase, ty);
            }
            if let Some(line) = self.polynomial(a).filter(|line| line.casts.is_empty())
                && let Some(stride) = line.stride().as_constant().and_then(|stride| i16::try_from(stride).ok())
            {
                let first = self.evaluate(&line);
                let first = self.cast(first, self.ty(a));
                return self.place(Op::Ramp(stride as i32), vec![first, a], ty, Rate::Varying);
            }
        }
        self.converted(Op::Cast, a, ty)
    }

    pub fn retype(&mut self, a: Id, ty: Ty) -> Id {
        self.converted(Op::Retype, a, ty)
    }

    pub fn converted(&mut self, op: Op, a: Id, ty: Ty) -> Id {
        let byte = if let Op::Byte(k) = op { k } else { 0 };
        let name = (std::mem::discriminant(&op), byte, self.types.primitive(ty).ok_or(self.types.root(ty)));
        self.pure(op, name, vec![a], ty)
    }

    /// A method of `Vector` whose arguments and result have one type.
    pub fn method(&mut self, name: &'static str, args: &[Id]) -> Id {
        for &arg in args {
            self.unify(args[0], arg);
        }
        let args = self.alike(args);
        let ty = self.ty(args[0]);
        self.pure(Op::Method(name), name, args, ty)
    }

    pub fn counted(&mut self, name: &'static str, a: Id, count: Id) -> Id {
        let a = if self.varies(count) { self.vector(a) } else { a };
        self.pure(Op::Counted(name), name, vec![a, count], self.ty(a))
    }

    pub fn scalar(&mut self, name: &'static str, args: &[Id], ty: Ty) -> Id {
        self.pure(Op::Scalar(name), (name, args.is_empty().then(|| self.types.root(ty))), args.to_vec(), ty)
    }

    /// A slot for values like this one, or for vectors of them.
    pub fn slot(&mut self, ty: Ty, varying: bool) -> Slot {
        let mask = (varying && self.types.same(ty, Ty::BOOL)).then(|| self.types.fresh(Anchor::Free));
        self.slots.push(Repr { ty, rate: if varying { Rate::Varying } else { Rate::Uniform }, mask });
        Slot(self.slots.len() - 1)
    }

    pub fn get(&mut self, slot: Slot) -> Id {
        self.place_as(Op::Get(slot), Vec::new(), self.slots[slot.0])
    }

    pub fn set(&mut self, slot: Slot, value: Id) {
        let repr = self.slots[slot.0];
        self.types.unify(repr.ty, self.ty(value));
        let value = match repr.mask {
            Some(width) => {
                let mask = self.mask(value);
                self.match_widths(width, self.width(mask));
                mask
            }
            None if repr.rate == Rate::Varying => self.vector(value),
            None => value,
        };
        self.block.push(Stmt::Set(slot, value));
    }

    /// Reserves this position for statements that are not known yet.
    pub fn hole(&mut self) -> usize {
        self.holes.push(Vec::new());
        self.block.push(Stmt::Hole(self.holes.len() - 1));
        self.holes.len() - 1
    }

    /// Calls `visit` for each statement, nested ones too.
    pub fn walk<'a>(&'a self, statements: &'a [Stmt], visit: &mut dyn FnMut(&'a Stmt)) {
        for statement in statements {
            match statement {
                Stmt::Hole(hole) => {
                    self.walk(&self.holes[*hole], visit);
                    continue;
                }
                _ => visit(statement),
            }
            match statement {
                Stmt::If(_, then, otherwise) => {
                    self.walk(then, visit);
                    self.walk(otherwise, visit);
                }
                Stmt::Loop(body) => self.walk(body, visit),
                _ => {}
            }
        }
    }
}
