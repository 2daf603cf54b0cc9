//! Finds the prefix sums that are only added up in turn. See the runtime's `RunningSum`.

use crate::lanes::ir::*;

/// A carried variable whose values after each iteration, or else before it, a reduction takes.
struct Running {
    state: usize,
    before: Id,
    scan: Id,
    is_after: bool,
}

pub fn sum_without_scans(p: &mut Program) {
    for position in 0..p.block.len() {
        let Stmt::Reduce { reduction, term: Term::Lanes(value), lanes: Program::LANES, span } = p.block[position]
        else {
            continue;
        };
        let Some(running) = running(p, value).filter(|_| p.reductions[reduction].fold == Binary::Add) else { continue };
        let sets_state =
            |own: &Stmt| matches!(*own, Stmt::Effect(Effect::SetState(state, _), _) if state == running.state);
        let Some(effect) = p.block.iter().position(sets_state) else { continue };
        let others = p.block.iter().enumerate().filter(|&(k, _)| k != position && k != effect);
        let needed = p.needed_by(&mut others.map(|(_, statement)| statement));
        if needed.contains(&running.before) || needed.contains(&running.scan) {
            continue;
        }
        let term = only_term(p, p[running.scan].args[0]);
        let narrow = if matches!(p[term].op, Op::Cast) { p[term].args[0] } else { term };
        let sum = NarrowSum::Running { term: p.ty(narrow), state: running.state, is_after: running.is_after };
        p.narrow_sums.push((reduction, sum));
        p.block[position] = Stmt::Reduce {
            reduction,
            term: Term::Running(p.narrow_sums.len() - 1, narrow),
            lanes: Program::LANES,
            span,
        };
        // An empty branch keeps the positions.
        p.block[effect] = Stmt::If(p.boolean(false), Vec::new(), Vec::new());
    }
    p.block.retain(
        |statement| !matches!(statement, Stmt::If(_, then, otherwise) if then.is_empty() && otherwise.is_empty()),
    );
}

fn running(p: &Program, value: Id) -> Option<Running> {
    let value = matches!(p[value].op, Op::Same).then(|| p[value].args[0])?;
    let (after, own) = p.operands(value, Binary::Sub).map_or((value, None), |(after, own)| (after, Some(own)));
    let (spread, scan) = p.operands(after, Binary::Add)?;
    let before = matches!(p[spread].op, Op::Splat).then(|| p[spread].args[0])?;
    let (&Op::State(state), Op::Scan(Fold { op: Binary::Add, .. })) = (&p[before].op, &p[scan].op) else { return None };
    own.is_none_or(|own| own == p[scan].args[0]).then_some(Running { state, before, scan, is_after: own.is_none() })
}

/// What each iteration adds, without the slot that it went through if there is one term for all.
fn only_term(p: &Program, own: Id) -> Id {
    let Op::Get(slot) = p[own].op else { return own };
    let mut sets = 0;
    walk(&p.block, &mut |statement| sets += matches!(*statement, Stmt::Set(set, _) if set == slot) as usize);
    let mut values = p.block.iter().filter_map(|statement| match *statement {
        Stmt::Set(set, value) if set == slot => Some(value),
        _ => None,
    });
    // The first of the two sets it to zero.
    match values.nth(1).filter(|_| sets == 2).map(|value| (&p[value].op, &p[value].args[..])) {
        Some((Op::Select, &[Program::LANES, sum, old])) => {
            p.operands(sum, Binary::Add).filter(|&(left, _)| left == old).map_or(own, |(_, term)| term)
        }
        _ => own,
    }
}
