//! A binding is `b0`, a label is `'0`, and a name from outside the loop is as it was written.

use super::{bare, braced, comparison, list, operator, when, word};
use crate::lanes::ir::Site;
use crate::lanes::ir::place::member_name;
use crate::lanes::ir::tree::*;
use crate::syntax::quoted;

pub fn tree(tree: &Tree) -> String {
    let head = match &tree.head {
        Head::Loop(pattern, iteration) => format!("lanes {} in {}", tree.pattern(pattern), tree.iteration(iteration)),
        Head::Function(parameters, _) => format!("fn({})", list(parameters, |own| tree.pattern(&own.pattern))),
    };
    let assigned = tree.assigned.iter().map(|path| path.iter().map(|name| bare(name)).collect::<Vec<_>>().join("."));
    let assigned = assigned.map(|place| format!("\nassigns {place}"));
    let proofs = tree.proofs.iter().map(|proof| format!("\nproves {}", quoted(proof)));
    format!("{head} '{}: {}{}", tree.end.0, tree.expr(tree.body), assigned.chain(proofs).collect::<String>())
}

fn constructor(constructor: &Constructor, parts: String) -> String {
    match constructor {
        Constructor::Tuple => format!("({parts})"),
        Constructor::Array => format!("[{parts}]"),
        Constructor::Named(path, _) => format!("{}({parts})", quoted(path)),
        Constructor::Optional(_) => format!("optional({parts})"),
    }
}

impl Tree {
    fn expr(&self, site: Site) -> String {
        let (e, source) = (|site: &Site| self.expr(*site), || quoted(&self.source(site)));
        match &self[site].kind {
            Kind::Literal(..) | Kind::Discard | Kind::Syntax | Kind::Library(_) | Kind::Default(_) => source(),
            Kind::Constant(_) => format!("constant({})", source()),
            Kind::Local(binding) => format!("b{}", binding.0),
            Kind::Outer(root) => quoted(&root.tokens),
            Kind::Paren(inner) => format!("({})", e(inner)),
            Kind::Field(owner, member) => format!("{}.{}", e(owner), member_name(member)),
            Kind::Index(owner, index) => format!("{}[{}]", e(owner), e(index)),
            Kind::Slice(owner, bounds) => format!("{}[{}]", e(owner), self.bounds(bounds)),
            Kind::Deref(inner) => format!("*{}", e(inner)),
            Kind::Borrow(inner) => format!("&{}", e(inner)),
            Kind::Not(inner) => format!("!{}", e(inner)),
            Kind::Neg(inner, _) => format!("-{}", e(inner)),
            Kind::Binary(op, a, b, _) => format!("{} {} {}", e(a), operator(*op), e(b)),
            Kind::Compare(op, a, b, false) => format!("{} {} {}", e(a), comparison(*op), e(b)),
            Kind::Compare(op, a, b, true) => format!("{} {} {}", e(a), comparison(*op).replace('<', ">"), e(b)),
            Kind::And(a, b) => format!("{} && {}", e(a), e(b)),
            Kind::Or(a, b) => format!("{} || {}", e(a), e(b)),
            Kind::Let(pattern, value) => format!("let {} = {}", self.pattern(pattern), e(value)),
            Kind::Cast(value, ty) => format!("{} as {}", e(value), quoted(ty)),
            Kind::Convert(value, _) => format!("convert({})", e(value)),
            Kind::Group(kind, parts, base) => {
                let parts = parts.iter().map(|(member, part)| match member {
                    syn::Member::Named(name) => format!("{name}: {}", e(part)),
                    syn::Member::Unnamed(_) => e(part),
                });
                constructor(kind, list(parts.chain(base.iter().map(|base| format!("..{}", e(base)))), |part| part))
            }
            Kind::Repeat(value, len) => format!("[{}; {}]", e(value), len.map_or("_".into(), word)),
            Kind::Assign(target, value) => format!("{} = {}", e(target), e(value)),
            Kind::Update { target, terms, .. } => {
                let term = |term: &Term<Site>| {
                    let operands = term.operands.iter().map(e).collect::<Vec<_>>().join(" fused* ");
                    format!("{}{} {operands}", when(term.swapped, "swapped "), operator(term.op))
                };
                format!("update {} by {}", e(target), list(terms, term))
            }
            Kind::Method(method) => format!("{}({})", method.operation.name, list(&method.operands, e)),
            Kind::Length(owner, empty) => format!("{}({})", if *empty { "is_empty" } else { "len" }, e(owner)),
            Kind::Contains(bounds, value) => format!("contains({}, {})", self.bounds(bounds), e(value)),
            Kind::Push(vec, value) => format!("push({}, {})", e(vec), e(value)),
            Kind::Call(path, _, arguments) => format!("call {}({})", quoted(path), list(arguments, e)),
            Kind::Clone(value) => format!("clone({})", e(value)),
            Kind::Associated(path, _, arguments) => format!("call {}({})", quoted(path), list(arguments, e)),
            Kind::Marked(name, _, operands) => format!("call .{name}({})", list(operands, e)),
            Kind::Block(label, statements) => {
                let lines: Vec<_> = statements.iter().map(|statement| self.statement(statement)).collect();
                label.map_or(String::new(), |label| format!("'{}: ", label.0)) + &braced(&lines)
            }
            Kind::If(condition, then, otherwise, extremum) => {
                let extremum = extremum.map_or(String::new(), |extremum| format!("maybe arg-{} ", word(extremum.fold)));
                format!("{extremum}if {} {}{}", e(condition), e(then), self.optional(" else ", otherwise))
            }
            Kind::Match(value, arms) => {
                let arm = |Arm { pattern, guard, body }: &Arm| {
                    format!("{}{} => {}", self.pattern(pattern), self.optional(" if ", guard), e(body))
                };
                format!("match {} {}", e(value), braced(&arms.iter().map(arm).collect::<Vec<_>>()))
            }
            Kind::Loop(Loop { kind, body, end, next }) => {
                let head = match kind {
                    LoopKind::Forever => "loop".into(),
                    LoopKind::While(condition) => format!("while {}", e(condition)),
                    LoopKind::For(item, over, _) => format!("for {} in {}", self.pattern(item), self.iteration(over)),
                };
                format!("'{}: {head} '{}: {}", end.0, next.0, e(body))
            }
            Kind::Jump(label, value) => format!("jump '{}{}", label.0, self.optional(" ", value)),
            Kind::Exit { resumes, .. } => format!("exit{} {{ {} }}", when(*resumes, " and resume"), source()),
            Kind::Iterated(owner, _) => e(owner),
        }
    }

    fn optional(&self, before: &str, site: &Option<Site>) -> String {
        site.map_or(String::new(), |site| format!("{before}{}", self.expr(site)))
    }

    fn bounds(&self, Bounds { start, end, inclusive }: &Bounds<Site>) -> String {
        format!("{}..{}{}", self.optional("", start), when(*inclusive, "="), self.optional("", end))
    }

    fn statement(&self, statement: &Statement) -> String {
        match statement {
            Statement::Let(pattern, value, otherwise) => {
                let (value, otherwise) = (self.optional(" = ", value), self.optional(" else ", otherwise));
                format!("let {}{value}{otherwise};", self.pattern(pattern))
            }
            Statement::Expr(site, is_value) => self.expr(*site) + when(!is_value, ";"),
            Statement::Item => "item;".into(),
        }
    }

    fn iteration(&self, iteration: &Iteration) -> String {
        match iteration {
            Iteration::Range(bounds) => self.bounds(bounds),
            Iteration::Whole(site) => self.expr(*site),
            Iteration::Elements(site) => format!("elements({})", self.expr(*site)),
            Iteration::Chunks(site, size) => format!("chunks({}, {})", self.expr(*site), self.expr(*size)),
            Iteration::Windows(site, size) => format!("windows({}, {})", self.expr(*site), self.expr(*size)),
            Iteration::Repeat(item) => format!("repeat({})", self.expr(*item)),
            Iteration::Skip(inner, count) => format!("skip({}, {})", self.iteration(inner), self.expr(*count)),
            Iteration::Take(inner, count) => format!("take({}, {})", self.iteration(inner), self.expr(*count)),
            Iteration::Copied(inner) => format!("copied({})", self.iteration(inner)),
            Iteration::Enumerate(inner) => format!("enumerate({})", self.iteration(inner)),
            Iteration::Zip(a, b) => format!("zip({}, {})", self.iteration(a), self.iteration(b)),
            Iteration::Rev(inner) => format!("rev({})", self.iteration(inner)),
            Iteration::StepBy(inner, step) => format!("step_by({}, {})", self.iteration(inner), self.expr(*step)),
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        match &pattern.kind {
            PatternKind::Any => "_".into(),
            PatternKind::Name { binding, by_reference, mutable, inner } => {
                let inner = inner.as_ref().map_or(String::new(), |inner| format!(" @ {}", self.pattern(inner)));
                format!("{}{}b{}{inner}", when(*by_reference, "ref "), when(*mutable, "mut "), binding.0)
            }
            PatternKind::Typed(inner, ty) => format!("{}: {}", self.pattern(inner), quoted(ty)),
            PatternKind::Reference(inner) => format!("&{}", self.pattern(inner)),
            PatternKind::Equals(site) => self.expr(*site),
            PatternKind::Range(bounds) => self.bounds(bounds),
            PatternKind::Or(cases) => cases.iter().map(|case| self.pattern(case)).collect::<Vec<_>>().join(" | "),
            PatternKind::List(kind, parts, rest) => {
                let mut parts: Vec<_> = parts.iter().map(|part| self.pattern(part)).collect();
                rest.iter().for_each(|&position| parts.insert(position, "..".into()));
                constructor(kind, parts.join(", "))
            }
            PatternKind::Struct(_, fields) => {
                format!(
                    "{{ {} }}",
                    list(fields, |(name, part)| format!("{}: {}", member_name(name), self.pattern(part)))
                )
            }
        }
    }
}
