//! Unrolls the counted loops that need it, and makes plain loops of the rest.
//!
//! Lanes go through a loop together, so a store whose element changes from trip to trip would be reordered. In an
//! unrolled loop each copy has an element of its own.

use super::UnseenCount;
use super::motion::{Motion, Motions};
use crate::lanes::costs::{MAX_UNROLLED, MAX_UNROLLED_STATEMENTS, UNSEEN_UNROLLED};
use crate::lanes::ir::flow::{Counted, Flow, Proof, Stmt, Store};
use crate::lanes::ir::linear::Polynomials;
use crate::lanes::ir::place::{Place, Projection, referent};
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::{Binary, Compare, Id, Label, Op, Values};
use proc_macro2::{Span, TokenStream};
use quote::quote;
use std::collections::{HashMap, HashSet};
use syn::spanned::Spanned;

/// The origins of the places inside the iteration's own element that are known to be arrays.
pub struct Arrays(HashSet<String>);

impl Arrays {
    pub fn contains(&self, place: &Place) -> bool {
        self.0.contains(&place.origin()) || matches!(place.written_type().map(referent), Some(syn::Type::Array(_)))
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Need {
    None,
    /// An array that is held as one value stays in registers if its indices are constants.
    Speed,
    Order,
}

/// A constant that bounds a loop's trips, and whose value the macro cannot see.
enum Limit {
    /// An `i128`.
    Code(TokenStream),
    Array(Ty),
}

struct Unroller<'a> {
    flow: &'a mut Flow,
    motions: Motions,
    polynomials: Polynomials,
    arrays: Arrays,
    unseen: UnseenCount,
}

pub fn unroll(flow: &mut Flow, unseen: UnseenCount) -> Arrays {
    let (mut motions, mut arrays) = (Motions::default(), HashSet::new());
    for node in &flow.nodes {
        if let Op::Length(place) = &node.op
            && motions.of_place(flow, place).iter().any(|&(_, motion)| motion >= Motion::Unit)
        {
            arrays.insert(place.origin());
        }
    }
    let body = std::mem::take(&mut flow.body);
    let mut unroller = Unroller { flow, motions, polynomials: Polynomials::default(), arrays: Arrays(arrays), unseen };
    unroller.flow.body = unroller.block(body);
    unroller.arrays
}

impl Unroller<'_> {
    fn block(&mut self, statements: Vec<Stmt>) -> Vec<Stmt> {
        let mut block = Vec::new();
        for mut statement in statements {
            statement.bodies().into_iter().for_each(|body| *body = self.block(std::mem::take(body)));
            match statement {
                Stmt::Counted(counted) => self.counted(*counted, &mut block),
                other => block.push(other),
            }
        }
        block
    }

    fn counted(&mut self, counted: Counted, block: &mut Vec<Stmt>) {
        let (literal, limit) = (self.polynomials.constant(self.flow, counted.count), self.limit(counted.count));
        let (copies, mut size) = (literal.map_or(UNSEEN_UNROLLED, |count| count as usize), 0);
        self.flow.walk(&counted.body, &mut |_| size += 1);
        let fits = copies <= MAX_UNROLLED / counted.copies && copies * size <= MAX_UNROLLED_STATEMENTS;
        let need = if fits && (literal.is_some() || limit.is_some()) { self.need(&counted) } else { Need::None };
        let is_long = self.unseen == UnseenCount::Long && literal.is_none() && matches!(limit, Some(Limit::Code(_)));
        if need == Need::None || need == Need::Order && is_long {
            return self.roll(counted.end, counted, 0, block);
        }
        let (end, mut body) = (counted.end, Vec::new());
        for k in 0..copies {
            let position = self.flow.integer(k as i128, Ty::USIZE);
            let copy = self.copy(&counted.body, &mut HashMap::from([(counted.position, position)]));
            let Some(limit) = limit.as_ref().filter(|_| literal.is_none()) else {
                body.extend(copy);
                continue;
            };
            let absent = if let Limit::Code(bound) = limit {
                Some(quote!(#bound <= #k as ::core::primitive::i128))
            } else {
                None
            };
            let exists = self.flow.add(&mut body, Op::Exists(absent), &[position, counted.count], Ty::BOOL);
            body.push(Stmt::If(exists, copy, Vec::new()));
        }
        match limit.filter(|_| literal.is_none()) {
            Some(limit) if need == Need::Order => {
                self.flow.proofs.push(at_most(limit, copies, counted.iterator.span()))
            }
            Some(_) => {
                let label = self.flow.label();
                self.roll(label, counted, copies, &mut body);
            }
            None => {}
        }
        let mut is_ended = false;
        self.flow.walk(&body, &mut |statement| is_ended |= matches!(statement, Stmt::Jump(label) if *label == end));
        if is_ended { block.push(Stmt::Block(end, body)) } else { block.extend(body) }
    }

    /// Adds a loop over the trips from `first` on.
    fn roll(&mut self, label: Label, counted: Counted, first: usize, block: &mut Vec<Stmt>) {
        let (flow, mut body) = (&mut *self.flow, vec![Stmt::Let(counted.position)]);
        let (position, first, one) =
            (flow.variable(Ty::USIZE), flow.integer(first as i128, Ty::USIZE), flow.integer(1, Ty::USIZE));
        flow.nodes[counted.position.0].op = Op::Get(position);
        let more = flow.add(&mut body, Op::Compare(Compare::Lt), &[counted.position, counted.count], Ty::BOOL);
        body.push(Stmt::While(more));
        let next = flow.add(&mut body, Op::Binary(Binary::Add), &[counted.position, one], Ty::USIZE);
        body.push(Stmt::Assign(position, next, false));
        body.extend(counted.body);
        let ends = flow.as_integer(counted.count).is_none_or(|count| count <= u32::MAX as i128);
        block.extend([Stmt::Declare(position), Stmt::Assign(position, first, false), Stmt::Loop(label, body, ends)]);
    }

    fn limit(&mut self, count: Id) -> Option<Limit> {
        match self.flow[count].op.clone() {
            Op::ArrayLength(ty) => Some(Limit::Array(ty)),
            Op::Length(place) if self.arrays.0.contains(&place.origin()) => {
                Some(Limit::Array(self.flow.type_of(&place)))
            }
            Op::Binary(Binary::Min) => {
                self.flow[count].args.clone().into_iter().find_map(|operand| self.limit(operand))
            }
            _ => self.flow.as_constant_code(count, 4).map(Limit::Code),
        }
    }

    fn need(&mut self, counted: &Counted) -> Need {
        let (flow, mut changing, mut stores) = (&*self.flow, HashSet::from([counted.position]), Vec::new());
        let (mut variables, mut need, mut reads) = (flow.assigned_in(&counted.body), Need::None, Vec::new());
        flow.walk(&counted.body, &mut |statement| match *statement {
            Stmt::Assign(variable, value, _) if changing.contains(&value) => _ = variables.insert(variable),
            Stmt::Let(id) => {
                match &flow[id].op {
                    Op::Store(store) => stores.push(store.clone()),
                    Op::Read(place) if !place.indices().is_empty() => reads.push(place.clone()),
                    Op::Push(_) => need = Need::Order,
                    Op::Element | Op::WithElement if changing.contains(&flow[id].args[1]) => {
                        need = need.max(Need::Speed)
                    }
                    _ => {}
                }
                let is_changed = matches!(flow[id].op, Op::Get(variable) if variables.contains(&variable));
                if is_changed || flow.uses(id).iter().any(|used| changing.contains(used)) {
                    changing.insert(id);
                }
            }
            _ => {}
        });
        // Trips that hand something on go down a column, which may be long. Others mostly go through a few channels.
        let is_other_row = |store: &Store, read: &Place| {
            read.origin() == store.place.origin() && read.indices()[0] != store.place.indices()[0]
        };
        let hands_on = !flow.assigned_in(&counted.body).is_empty()
            || stores.iter().any(|store| reads.iter().any(|read| is_other_row(store, read)));
        stores.iter().map(|store| self.need_of(store, &changing, hands_on)).fold(need, Need::max)
    }

    fn need_of(&mut self, store: &Store, changing: &HashSet<Id>, hands_on: bool) -> Need {
        let place = &store.place;
        if !place.path.iter().any(|step| matches!(step, Projection::Index(index) if changing.contains(index))) {
            return Need::None;
        }
        let element = self.motions.inside_element(self.flow, place).map(|position| place.prefix(position));
        match (self.motions.of_place(self.flow, place).first(), element) {
            (_, Some(array))
                if self.arrays.contains(&array) && !array.indices().iter().any(|index| changing.contains(index)) =>
            {
                Need::Speed
            }
            (Some((_, Motion::Other)), _) => Need::None,
            (Some((_, Motion::Uniform)), _) if hands_on && self.motions.of_place(self.flow, place).len() > 1 => {
                Need::None
            }
            // With a stride of 1, the copies would have each other's elements.
            (Some(&(position, Motion::Unit)), _) if position + 1 == place.path.len() => Need::None,
            _ => Need::Order,
        }
    }

    fn copy(&mut self, statements: &[Stmt], copies: &mut HashMap<Id, Id>) -> Vec<Stmt> {
        let mut block = statements.to_vec();
        for statement in &mut block {
            let rename = &mut |id: &mut Id| *id = copies.get(id).copied().unwrap_or(*id);
            match statement {
                Stmt::Let(id) => {
                    let mut node = self.flow[*id].clone();
                    node.op.visit(rename);
                    node.args.iter_mut().for_each(rename);
                    self.flow.nodes.push(node);
                    copies.insert(*id, Id(self.flow.nodes.len() - 1));
                    *id = Id(self.flow.nodes.len() - 1);
                }
                Stmt::Assign(_, id, _) | Stmt::Carry(_, id) | Stmt::Leave(id) | Stmt::While(id) | Stmt::If(id, ..) => {
                    rename(id)
                }
                _ => {}
            }
            statement.bodies().into_iter().for_each(|body| *body = self.copy(body, copies));
        }
        block
    }
}

fn at_most(limit: Limit, copies: usize, span: Span) -> Proof {
    match limit {
        Limit::Array(ty) => Proof::Short(ty, copies, span),
        Limit::Code(bound) => Proof::Unrolled(quote!(#bound <= #copies as ::core::primitive::i128), span),
    }
}
