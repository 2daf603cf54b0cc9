//! Copies a flow in the order of its statements, and replaces each read of a variable whose value is at hand.

use crate::lanes::ir::flow::{Flow, Node, Stmt};
use crate::lanes::ir::{Binary, Id, Op, Slot, Values};
use std::collections::BTreeMap;

struct Forwarder<'a> {
    old: &'a Flow,
    nodes: Vec<Node>,
    copies: Vec<Option<Id>>,
    /// The value of each variable on the path that leads here, where there is only one.
    known: BTreeMap<Slot, Id>,
}

pub fn forward(flow: &mut Flow) {
    let mut f =
        Forwarder { old: flow, nodes: Vec::new(), copies: vec![None; flow.nodes.len()], known: BTreeMap::new() };
    let (body, mut result) = (f.block(&flow.body), flow.result.clone());
    result.iter_mut().flat_map(|(_, leaves)| leaves).for_each(|leaf| *leaf = f.copy(*leaf));
    let mut inductions = flow.inductions.clone();
    inductions.iter_mut().for_each(|induction| induction.visit(&mut |id| *id = f.copy(*id)));
    let (count, nodes) = (flow.count.map(|count| f.copy(count)), f.nodes);
    (flow.body, flow.nodes, flow.count, flow.result, flow.holes) = (body, nodes, count, result, Vec::new());
    flow.inductions = inductions;
}

impl Forwarder<'_> {
    /// The copy of a value, which is made now if it has no statement.
    fn copy(&mut self, id: Id) -> Id {
        self.copies[id.0].unwrap_or_else(|| {
            let mut node = self.old[id].clone();
            node.op.visit(&mut |used| *used = self.copy(*used));
            node.args.iter_mut().for_each(|arg| *arg = self.copy(*arg));
            self.nodes.push(node);
            *self.copies[id.0].insert(Id(self.nodes.len() - 1))
        })
    }

    fn get(&mut self, variable: Slot, block: &mut Vec<Stmt>) -> Id {
        *self.known.entry(variable).or_insert_with(|| {
            self.nodes.push(Node { op: Op::Get(variable), args: Vec::new(), ty: self.old.variables[variable.0] });
            block.push(Stmt::Let(Id(self.nodes.len() - 1)));
            Id(self.nodes.len() - 1)
        })
    }

    fn block(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let mut block = Vec::new();
        statements.iter().for_each(|statement| self.statement(statement, &mut block));
        block
    }

    /// Copies statements that not every path goes through to their end.
    fn region(&mut self, statements: &[Stmt]) -> Vec<Stmt> {
        let before = self.known.clone();
        let block = self.block(statements);
        self.known = before;
        block
    }

    fn forget(&mut self, statements: &[Stmt]) {
        self.old.assigned_in(statements).iter().for_each(|variable| _ = self.known.remove(variable));
    }

    fn loop_body(&mut self, body: &[Stmt], block: &mut Vec<Stmt>) -> Vec<Stmt> {
        for variable in self.old.assigned_in(body) {
            let value = self.get(variable, block);
            self.known.remove(&variable);
            block.push(Stmt::Carry(variable, value));
        }
        // The carried values stand together, just before their loop.
        let first = block.iter().rposition(|statement| !matches!(statement, Stmt::Carry(..) | Stmt::Let(_)));
        block[first.map_or(0, |position| position + 1)..].sort_by_key(|statement| matches!(statement, Stmt::Carry(..)));
        self.region(body)
    }

    fn define(&mut self, id: Id, block: &mut Vec<Stmt>) {
        let (old, node) = (self.old, &self.old[id]);
        self.copies[id.0] = Some(match node.op {
            Op::Get(variable) => self.get(variable, block),
            Op::Same => self.copy(node.args[0]),
            Op::Cast if old.types.same(node.ty, old.ty(node.args[0])) => self.copy(node.args[0]),
            _ => {
                let copy = self.copy(id);
                block.push(Stmt::Let(copy));
                copy
            }
        });
    }

    fn statement(&mut self, statement: &Stmt, block: &mut Vec<Stmt>) {
        let copy = match statement {
            Stmt::Let(id) => return self.define(*id, block),
            Stmt::Hole(hole) => return self.old.holes[*hole].iter().for_each(|inner| self.statement(inner, block)),
            Stmt::Carry(..) => return,
            Stmt::Declare(variable) => {
                self.known.remove(variable);
                statement.clone()
            }
            Stmt::Assign(variable, value, _) => {
                let (sum, value) = (self.old.with_literal(*value, Binary::Add), self.copy(*value));
                let before = self.known.insert(*variable, value);
                Stmt::Assign(
                    *variable,
                    value,
                    sum.is_some_and(|(addend, one)| one == 1 && before == Some(self.copy(addend))),
                )
            }
            Stmt::Leave(condition) => Stmt::Leave(self.copy(*condition)),
            Stmt::While(condition) => Stmt::While(self.copy(*condition)),
            Stmt::If(condition, then, otherwise) => {
                let copy = Stmt::If(self.copy(*condition), self.region(then), self.region(otherwise));
                [then, otherwise].into_iter().for_each(|arm| self.forget(arm));
                copy
            }
            Stmt::Block(label, body) => {
                let copy = Stmt::Block(*label, self.region(body));
                self.forget(body);
                copy
            }
            Stmt::Loop(label, body, is_for) => Stmt::Loop(*label, self.loop_body(body, block), *is_for),
            Stmt::Counted(counted) => {
                let mut copy = counted.clone();
                (copy.count, copy.position) = (self.copy(counted.count), self.copy(counted.position));
                self.forget(&counted.body);
                copy.body = self.region(&counted.body);
                Stmt::Counted(copy)
            }
            Stmt::Exit { .. } | Stmt::Jump(_) => statement.clone(),
        };
        block.push(copy);
    }
}
