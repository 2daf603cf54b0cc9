//! Comparisons. Tuples, arrays and `Option`s whose parts show are compared part by part.

use super::value::Value;
use super::{At, Flattener};
use crate::lanes::ir::flow::Proof;
use crate::lanes::ir::tree::Constructor;
use crate::lanes::ir::{Binary, Compare, Id, Op};
use quote::quote;
use syn::{Member, Result};

impl Flattener<'_> {
    /// With `swapped`, the operator is the one that points the other way.
    pub(super) fn comparison(&mut self, op: Compare, [a, b]: [Value; 2], swapped: bool, at: At) -> Result<Id> {
        if op == Compare::Ne {
            let equal = self.comparison(Compare::Eq, [a, b], false, at)?;
            return Ok(self.apply(Op::Not, &[equal]));
        }
        let (a, b) = (self.contents(a, at)?, self.contents(b, at)?);
        let shows_parts = |value: &Value| match value {
            Value::Group(Constructor::Tuple, _) => true,
            Value::Group(Constructor::Array | Constructor::Optional(_), _) => op == Compare::Eq,
            _ => false,
        };
        let has = |test: &dyn Fn(&Value) -> bool| test(&a) || test(&b);
        if op == Compare::Eq && has(&|side| matches!(side, Value::View { .. })) && !has(&shows_parts) {
            return self.equal_slices([a, b], at);
        }
        let (Value::Group(constructor, fields), other) = (if shows_parts(&a) { (&a, &b) } else { (&b, &a) }) else {
            return self.compare_whole(op, [a, b], swapped, at);
        };
        if matches!(other, Value::Never) {
            return Ok(self.boolean(true));
        }
        let members: Vec<Member> = fields.iter().map(|(member, _)| member.clone()).collect();
        let parts = |f: &mut Self, member: &Member| -> Result<[Value; 2]> {
            let mut part = |whole: &Value| match (constructor, member) {
                (Constructor::Array, Member::Unnamed(k)) => {
                    let index = f.size(k.index as u64);
                    f.index(whole.clone(), index, at)
                }
                _ => f.member(whole.clone(), constructor, member, at),
            };
            Ok([part(&a)?, part(&b)?])
        };
        let equal = |f: &mut Self, member: &Member| match parts(f, member)? {
            [Value::Never, _] | [_, Value::Never] => Ok(f.boolean(true)),
            pair => f.comparison(Compare::Eq, pair, false, at),
        };
        let all_equal = &mut |f: &mut Self| {
            let mut all = None;
            for member in &members {
                let equal = equal(f, member)?;
                all = f.both(all, Some(equal));
            }
            Ok(all.unwrap_or_else(|| f.boolean(true)))
        };
        match constructor {
            _ if !shows_parts(&a) && !shows_parts(&b) => self.compare_whole(op, [a, b], swapped, at),
            Constructor::Optional(_) => {
                let [present, _] = parts(self, &members[0])?;
                let (present, alike) = (self.leaf(present, at)?, equal(self, &members[0])?);
                let side = |k: usize| {
                    let (equal, member) = (&equal, &members[k]);
                    move |f: &mut Self| equal(f, member).map(Value::Leaf)
                };
                self.and_then(
                    alike,
                    &mut |f| f.branch(present, &mut side(1), &mut side(2), at).and_then(|same| f.leaf(same, at)),
                    at,
                )
            }
            Constructor::Array => {
                // A slice may have any length.
                let (len, wanted) = (self.length(other.clone(), at)?, self.size(members.len() as u64));
                match self.constant(len) {
                    Some(len) if len == members.len() as u64 => all_equal(self),
                    Some(_) => Ok(self.boolean(false)),
                    None => {
                        let fits = self.compare(Compare::Eq, len, wanted);
                        self.and_then(fits, all_equal, at)
                    }
                }
            }
            // A struct may have a comparison of its own with a tuple.
            _ if matches!(other, Value::Group(Constructor::Named(..), _)) => {
                self.compare_whole(op, [a, b], swapped, at)
            }
            _ => {
                if let Some(spot) = self.spot(other) {
                    let parts = vec![quote!(_); members.len()];
                    self.flow.proofs.push(Proof::Shape(spot.place, quote!((#(#parts,)*))));
                }
                if op == Compare::Eq {
                    return all_equal(self);
                }
                let mut holds = self.boolean(op == Compare::Le);
                for member in members.iter().rev() {
                    let before =
                        parts(self, member).and_then(|pair| self.comparison(Compare::Lt, pair, swapped, at))?;
                    let tie = equal(self, member)?;
                    let later = self.binary(Binary::And, tie, holds);
                    holds = self.binary(Binary::Or, before, later);
                }
                Ok(holds)
            }
        }
    }

    fn compare_whole(&mut self, op: Compare, [a, b]: [Value; 2], swapped: bool, at: At) -> Result<Id> {
        let operands = [self.single(a, at)?, self.single(b, at)?];
        // A group that the scalar form does not make has only the other side to give it a type.
        if operands.iter().any(|&id| self.is_untyped(id)) {
            self.expect(operands[0], crate::lanes::ir::Values::ty(&self.flow, operands[1]));
        }
        self.compare_operands(op, operands, swapped, at)
    }
}
