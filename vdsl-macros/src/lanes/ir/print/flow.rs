//! A value is `v0`, and a variable is `s0`. What *classify* found stands in comments.

use super::value::Printer;
use super::{braced, branch, when, word};
use crate::lanes::ir::classes::{Access, Classes, Form};
use crate::lanes::ir::flow::{Flow, Proof, Stmt};
use crate::lanes::ir::linear::Polynomial;
use crate::lanes::ir::{Id, Label, Op, Slot, Values};

pub fn flow(flow: &Flow, classes: Option<&Classes>) -> String {
    let printer = FlowPrinter { flow, classes, v: Printer::new(flow, None) };
    let mut lines = printer.statements(&flow.body);
    lines.extend(flow.result.iter().map(|(_, leaves)| format!("return {}", printer.v.names(leaves))));
    lines.extend(flow.proofs.iter().map(|proof| printer.v.proof(proof)));
    lines.join("\n")
}

impl Flow {
    pub fn show_proof(&self, proof: &Proof) -> String {
        Printer::new(self, None).proof(proof)
    }
}

struct FlowPrinter<'a> {
    flow: &'a Flow,
    classes: Option<&'a Classes>,
    v: Printer<'a>,
}

impl FlowPrinter<'_> {
    fn statements(&self, statements: &[Stmt]) -> Vec<String> {
        statements.iter().map(|statement| self.statement(statement)).filter(|line| !line.is_empty()).collect()
    }

    fn statement(&self, statement: &Stmt) -> String {
        let (name, block) = (|id: &Id| self.v.name(*id), |body| braced(&self.statements(body)));
        match statement {
            Stmt::Let(id) => match (self.v.definition(*id), self.classes) {
                (line, Some(classes)) => format!("{line:<32} // {}", self.findings(classes, *id)),
                (line, None) => line,
            },
            Stmt::Hole(hole) => self.statements(&self.flow.holes[*hole]).join("\n"),
            Stmt::Declare(slot) => format!("declare {}", self.home(*slot, None)),
            Stmt::Assign(slot, value, _) => format!("s{} = {}", slot.0, name(value)),
            Stmt::Carry(slot, value) => format!("carry s{} = {}", slot.0, name(value)),
            Stmt::Leave(condition) => format!("leave if {}", name(condition)),
            Stmt::Exit { resumes } => format!("exit{}", when(*resumes, " and resume")),
            Stmt::If(condition, then, otherwise) => {
                branch(name(condition), &self.statements(then), &self.statements(otherwise))
            }
            Stmt::Block(label, body) => format!("'{}: {}", label.0, block(body)),
            Stmt::Loop(label, body, _) => {
                let divergent = self.classes.is_some_and(|classes| classes.divergent.contains(label));
                let carried = self.flow.assigned_in(body).into_iter().map(|slot| self.home(slot, Some(*label)));
                let carried = super::list(carried, |home| home);
                format!("'{}: {}loop({carried}) {}", label.0, when(divergent, "divergent "), block(body))
            }
            Stmt::Counted(counted) => {
                let (count, position) = (name(&counted.count), name(&counted.position));
                format!("'{}: for {position} in 0..{count} {}", counted.end.0, block(&counted.body))
            }
            Stmt::While(condition) => format!("while {}", name(condition)),
            Stmt::Jump(label) => format!("jump '{}", label.0),
        }
    }

    fn home(&self, slot: Slot, inside: Option<Label>) -> String {
        let varies = self.classes.is_some_and(|classes| classes.varying.contains(&(slot, inside)));
        format!("{}s{}", when(varies, "varying "), slot.0)
    }

    fn findings(&self, classes: &Classes, id: Id) -> String {
        let is_effect = matches!(self.flow.op(id), Op::Store(_) | Op::Push(_) | Op::Check(_));
        let role = classes.role(id).map(word);
        let access = classes.access(id).filter(|access| access.moving.is_some()).map(|access| self.access(access));
        let findings = [(!is_effect).then(|| word(classes.rates[id.0])), access, role];
        super::list(findings.into_iter().flatten(), |finding| finding)
    }

    fn access(&self, access: &Access) -> String {
        let form = match &access.form {
            Form::Uniform => "one element".into(),
            Form::Each => "any elements".into(),
            Form::Cursor(cursor) => format!("turn {} at a cursor", cursor.turn),
            Form::Bit(line, divisor, _) => format!("bit ({}) of words of {divisor}", self.line(line)),
            Form::Repeated(line, divisor) => format!("repeated ({}) / {divisor}", self.line(line)),
            Form::Strided { line, offset, .. } => format!("element {offset} of records at {}", self.line(line)),
            Form::Stepped(line) => format!("stepped {}", self.line(line)),
        };
        form + when(access.own.is_some(), ", own") + when(access.in_place.is_some(), ", in place")
    }

    /// `k` is the iteration number.
    fn line(&self, line: &Polynomial) -> String {
        let terms = line.products().map(|(factors, coefficient)| {
            let factors = factors.into_iter().map(|factor| factor.map_or("k".into(), |id| self.v.name(id)));
            (coefficient != 1).then(|| word(coefficient)).into_iter().chain(factors).collect::<Vec<_>>().join(" * ")
        });
        terms.chain((line.offset() != 0).then(|| word(line.offset()))).collect::<Vec<_>>().join(" + ")
    }
}
