//! A value is `v0`, a slot is `s0`, and a window is `w0`. `in` names the lanes that an access or an effect has.

use super::value::Printer;
use super::{braced, branch, operator, when, word};
use crate::lanes::ir::*;

pub fn program(p: &Program) -> String {
    let printer = ProgramPrinter { p, v: Printer::new(p, Some(p)) };
    let definitions = |ids: &[Id]| printer.statements(&ids.iter().map(|&id| Stmt::Let(id)).collect::<Vec<_>>());
    let mut prelude = definitions(&p.prelude);
    prelude.extend(p.windows.iter().enumerate().map(|(k, window)| {
        let (slice, start) = (printer.v.place(&p.slices[window.slice].place), printer.v.name(window.start));
        let stride = if let Stride::Literal(stride) = window.stride { word(stride) } else { word(window.stride) };
        format!("w{k} = {slice} from {start} by {stride}{}", when(!window.always, ", in some iterations"))
    }));
    let (run, mut step) = (definitions(&p.hoisted), printer.statements(&p.block));
    step.extend(p.result.iter().map(|(_, leaves)| format!("return {}", printer.v.names(leaves))));
    let sections = [("prelude", prelude), ("run", run), (if p.speculates { "speculative step" } else { "step" }, step)];
    let sections = sections.iter().filter(|(_, lines)| !lines.is_empty());
    sections.map(|(name, lines)| format!("{name} {}", braced(lines))).collect::<Vec<_>>().join("\n")
}

struct ProgramPrinter<'a> {
    p: &'a Program,
    v: Printer<'a>,
}

impl ProgramPrinter<'_> {
    fn statements(&self, statements: &[Stmt]) -> Vec<String> {
        let is_shown = |statement: &&Stmt| !matches!(statement, Stmt::Let(id) if self.v.is_inline(*id));
        statements.iter().filter(is_shown).map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Stmt) -> String {
        let name = |id: &Id| self.v.name(*id);
        let (text, lanes) = match statement {
            Stmt::Let(id) => return self.v.definition(*id),
            Stmt::Set(slot, value) => return format!("s{} = {}", slot.0, name(value)),
            Stmt::If(condition, then, otherwise) => {
                return branch(name(condition), &self.statements(then), &self.statements(otherwise));
            }
            Stmt::Loop(body) => return format!("loop {}", braced(&self.statements(body))),
            Stmt::BreakUnless(condition) => return format!("while {}", name(condition)),
            Stmt::Leave { lanes, when: None } => ("leave".into(), lanes),
            Stmt::Leave { lanes, when: Some(condition) } => (format!("leave if {}", name(condition)), lanes),
            Stmt::Check(address, lanes) => (format!("check {}", self.v.address(address)), lanes),
            Stmt::Exact { first, stride, lanes, .. } => (format!("exact from {} by {stride}", name(first)), lanes),
            Stmt::Room { first, masks, .. } => return format!("room from {} for {}", name(first), self.v.names(masks)),
            Stmt::Touch { first, .. } => return format!("touch {}", name(first)),
            Stmt::Fill(Fill { tile, key, address, lanes, .. }) => {
                (format!("fill {} at {} from {}", name(tile), name(key), self.v.address(address)), lanes)
            }
            Stmt::Wait(lanes) => ("wait".into(), lanes),
            Stmt::Reduce { reduction, term, lanes, .. } => {
                let Reduction { place, fold, .. } = &self.p.reductions[*reduction];
                (format!("reduce {} {}= {}", self.v.place(place), operator(*fold), self.term(term)), lanes)
            }
            Stmt::Effect(effect, lanes) => (self.effect(effect), lanes),
        };
        format!("{text} in {}", name(lanes))
    }

    fn term(&self, term: &Term) -> String {
        match *term {
            Term::Lanes(a) => self.v.name(a),
            Term::Fused(a, b, _) => format!("fused({})", self.v.names(&[a, b])),
            Term::Bits(first) => format!("bits({})", self.v.name(first)),
            Term::Count(_) => "count".into(),
            Term::Widened(_, a) => format!("widened({})", self.v.name(a)),
            Term::Running(_, a) => format!("running({})", self.v.name(a)),
            Term::AbsDiff(_, a, b) => format!("abs_diff({})", self.v.names(&[a, b])),
            Term::Product(_, a, b) => format!("product({})", self.v.names(&[a, b])),
        }
    }

    fn effect(&self, effect: &Effect) -> String {
        let (p, v) = (self.p, &self.v);
        match effect {
            Effect::Store(address, value) => format!("store {} = {}", v.address(address), v.name(*value)),
            Effect::Update { address, op, operand, .. } => {
                format!("update {} {}= {}", v.address(address), operator(*op), v.name(*operand))
            }
            Effect::Compress { slice, first, turns } => {
                let turns = super::list(turns, |&(value, lanes)| format!("{} in {}", v.name(value), v.name(lanes)));
                format!("compress {}[{}..] = {turns}", v.place(&p.slices[*slice].place), v.name(*first))
            }
            Effect::Remember(k, value) => format!("recent{k} = {}", v.name(*value)),
            Effect::Push(k, leaves) => format!("push {}, {}", v.place(&p.vecs[*k].0), v.names(leaves)),
            Effect::Latest(k, leaves) => format!("latest {} = {}", v.place(&p.records[*k].place), v.names(leaves)),
            Effect::SetState(k, value) => format!("state{k} {} = {}", v.place(&p.states[*k].0), v.name(*value)),
        }
    }
}
