//! Adds values to a program, converting between uniform values, vectors and masks as each operation needs.

use super::linear::Polynomial;
use super::types::{Anchor, Ty};
use super::*;

impl Program {
    pub fn rate(&self, id: Id) -> Rate {
        self[id].repr.rate
    }

    pub fn varies(&self, id: Id) -> bool {
        self.rate(id) == Rate::Varying
    }

    pub fn is_mask(&self, id: Id) -> bool {
        self[id].repr.mask.is_some()
    }

    /// A type as wide as a mask's lanes.
    pub fn width(&self, mask: Id) -> Ty {
        self[mask].repr.mask.unwrap_or(Ty::BOOL)
    }

    /// Makes a value without placing it anywhere.
    pub fn create(&mut self, op: Op, args: Vec<Id>, repr: Repr) -> Id {
        self.nodes.push(Node { op, args, repr });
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

    /// A mask whose width *optimise* will choose.
    pub fn new_mask(&mut self) -> Repr {
        Repr { ty: Ty::BOOL, rate: Rate::Varying, mask: Some(self.types.fresh(Anchor::Free)) }
    }

    pub fn place_mask(&mut self, op: Op, args: Vec<Id>) -> Id {
        let repr = self.new_mask();
        self.place_as(op, args, repr)
    }

    /// Adds an operation with no effect, at the rate of its arguments. Equal invariant ones are one value.
    pub fn pure(&mut self, op: Op, args: Vec<Id>, ty: Ty) -> Id {
        let rate = args.iter().map(|&arg| self.rate(arg)).max().unwrap_or(Rate::Invariant);
        if rate != Rate::Invariant {
            return self.place(op, args, ty, rate);
        }
        let key = op.pure_name().map(|name| (name, self.types.root(ty), args.clone()));
        if let Some(&known) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return known;
        }
        let id = self.create(op, args, Repr { ty, rate, mask: None });
        self.shared.extend(key.map(|key| (key, id)));
        self.prelude.push(id);
        id
    }

    pub fn integer(&mut self, value: i128, ty: Ty) -> Id {
        self.pure(Op::Integer(value), Vec::new(), ty)
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        self.integer(value as i128, Ty::BOOL)
    }

    pub fn input(&mut self, input: Input, ty: Ty) -> Id {
        let args = input.place().map_or(Vec::new(), |place| place.indices());
        let id = self.pure(Op::Input(input), args, ty);
        if !matches!(self[id].op, Op::Input(Input::Given(_, true))) {
            self.types.offer(ty, Anchor::Input(id));
        }
        id
    }

    /// Adds the vector form of a uniform value, before the steps if it can be.
    fn spread(&mut self, op: Op, scalar: Id, repr: Repr) -> Id {
        if self.rate(scalar) != Rate::Invariant {
            return self.place_as(op, vec![scalar], repr);
        }
        // A mask's width depends on its use, so each is made anew.
        let name = if matches!(op, Op::Divisor) { "divisor" } else { "splat" };
        let key = (name.to_string(), repr.mask.unwrap_or(Ty::BOOL), vec![scalar]);
        self.shared.get(&key).copied().unwrap_or_else(|| {
            let id = self.create(op, vec![scalar], repr);
            self.hoisted.push(id);
            self.shared.insert(key, id);
            id
        })
    }

    pub fn vector(&mut self, id: Id) -> Id {
        let repr = Repr { ty: self.ty(id), rate: Rate::Varying, mask: None };
        match (self.varies(id), self.is_mask(id)) {
            (false, _) => self.spread(Op::Splat, id, repr),
            (true, true) => self.place_as(Op::FromMask, vec![id], repr),
            (true, false) => id,
        }
    }

    pub fn vectors(&mut self, ids: &[Id]) -> Vec<Id> {
        ids.iter().map(|&id| self.vector(id)).collect()
    }

    /// The lanes in which a `bool` is true.
    pub fn mask(&mut self, id: Id) -> Id {
        if id != Self::LANES && self.is_mask(id) {
            return id;
        }
        let repr = self.new_mask();
        self.spread(Op::ToMask, id, repr)
    }

    /// `And`, `Or` or `Xor` of two sets of lanes.
    fn combine(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let (a, b) = if b == Self::LANES { (b, a) } else { (a, b) };
        let a = if op == Binary::And && a == Self::LANES { a } else { self.mask(a) };
        let b = self.mask(b);
        self.place_mask(Op::Binary(op), vec![a, b])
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
            return self.place_mask(Op::Not, vec![a]);
        }
        self.pure(Op::Not, vec![a], self.ty(a))
    }

    /// The values as vectors if any of them varies, or may be a tuple or an array.
    pub fn alike(&mut self, ids: &[Id]) -> Vec<Id> {
        let varying = ids.iter().any(|&id| self.varies(id) || !self.types.is_lane(self.ty(id)));
        if varying { self.vectors(ids) } else { ids.to_vec() }
    }

    /// Never panics: see the runtime's `lane_div`.
    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        if op.is_shift() {
            return self.counted(Op::Binary(op), a, b);
        }
        let logic = matches!(op, Binary::And | Binary::Or | Binary::Xor);
        match (op, self.as_integer(a)) {
            (Binary::Mul, Some(1)) | (Binary::Add, Some(0)) if self.types.same(self.ty(a), Ty::USIZE) => return b,
            _ if logic && (self.is_mask(a) || self.is_mask(b)) => return self.combine(op, a, b),
            _ => {}
        }
        if op.divides() && self.varies(a) && !self.varies(b) {
            let divisor = self.spread(Op::Divisor, b, Repr { ty: self.ty(b), rate: Rate::Uniform, mask: None });
            return self.place(Op::Binary(op), vec![a, divisor], self.ty(a), Rate::Varying);
        }
        let args = self.alike(&[a, b]);
        self.pure(Op::Binary(op), args, self.ty(a))
    }

    pub fn compare(&mut self, op: Compare, a: Id, b: Id) -> Id {
        if matches!(op, Compare::Eq | Compare::Ne) && (self.is_mask(a) || self.is_mask(b)) {
            let differ = self.combine(Binary::Xor, a, b);
            return if op == Compare::Eq { self.not(differ) } else { differ };
        }
        self.predicate(Op::Compare(op), &[a, b])
    }

    pub fn predicate(&mut self, op: Op, args: &[Id]) -> Id {
        let args = self.alike(args);
        if self.varies(args[0]) { self.place_mask(op, args) } else { self.pure(op, args, Ty::BOOL) }
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        let ty = self.ty(then);
        if self.types.is_lane(ty) && [condition, then, otherwise].iter().all(|&id| !self.varies(id)) {
            return self.pure(Op::Select, vec![condition, then, otherwise], ty);
        }
        if self.types.same(ty, Ty::BOOL) {
            let condition = self.mask(condition);
            return match (self.as_integer(then), self.as_integer(otherwise)) {
                (_, Some(0)) => self.and(condition, then),
                (Some(1), _) => self.or(condition, otherwise),
                _ => {
                    let (then, otherwise) = (self.mask(then), self.mask(otherwise));
                    let differ = self.combine(Binary::Xor, then, otherwise);
                    let flipped = self.and(condition, differ);
                    self.combine(Binary::Xor, flipped, otherwise)
                }
            };
        }
        let condition =
            if self.varies(condition) && !self.is_mask(condition) { self.mask(condition) } else { condition };
        let args = vec![condition, self.vector(then), self.vector(otherwise)];
        self.place(Op::Select, args, ty, Rate::Varying)
    }

    pub fn cast(&mut self, a: Id, ty: Ty) -> Id {
        match () {
            () if self.types.same(self.ty(a), ty) => a,
            () if self.is_mask(a) => self.place(Op::FromMask, vec![a], ty, Rate::Varying),
            () => self.pure(Op::Cast, vec![a], ty),
        }
    }

    /// An operation whose count may stay uniform beside a vector.
    pub fn counted(&mut self, op: Op, a: Id, count: Id) -> Id {
        let a = if self.varies(count) { self.vector(a) } else { a };
        self.pure(op, vec![a, count], self.ty(a))
    }

    /// A slot for uniform values of a type, or for vectors of it.
    pub fn slot(&mut self, ty: Ty, varying: bool) -> Slot {
        let repr = match varying {
            true if self.types.same(ty, Ty::BOOL) => self.new_mask(),
            true => Repr { ty, rate: Rate::Varying, mask: None },
            false => Repr { ty, rate: Rate::Uniform, mask: None },
        };
        self.slots.push(repr);
        Slot(self.slots.len() - 1)
    }

    pub fn get(&mut self, slot: Slot) -> Id {
        self.place_as(Op::Get(slot), Vec::new(), self.slots[slot.0])
    }

    pub fn set(&mut self, slot: Slot, value: Id) {
        let value = match self.slots[slot.0] {
            Repr { mask: Some(_), .. } => self.mask(value),
            Repr { rate: Rate::Varying, .. } => self.vector(value),
            _ => value,
        };
        self.block.push(Stmt::Set(slot, value));
    }

    /// Computes a polynomial in an integer type, for the first lane of the step. `value` gives each factor in this program.
    pub fn evaluate(&mut self, polynomial: &Polynomial, ty: Ty, value: &dyn Fn(Id) -> Id) -> Id {
        let mut sum = self.integer(polynomial.offset() as i128, ty);
        for (factors, coefficient) in polynomial.products() {
            let mut product = self.integer(coefficient as i128, ty);
            for factor in factors {
                let factor = match factor {
                    Some(factor) => value(factor),
                    None => self.place(Op::Iteration, Vec::new(), Ty::USIZE, Rate::Uniform),
                };
                let factor = self.cast(factor, ty);
                product = self.binary(Binary::Mul, product, factor);
            }
            sum = self.binary(Binary::Add, sum, product);
        }
        sum
    }
}
