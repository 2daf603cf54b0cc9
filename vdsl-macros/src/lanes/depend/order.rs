//! What lanes cannot do at once whatever the places are: effects that an inner loop would reorder, effects that depend
//! on an arg-min's outcome, and values that all lanes have to share.

use crate::lanes::ir::classes::{Classes, Role};
use crate::lanes::ir::flow::{Flow, Given, Proof, Stmt, Store, UNSHARED};
use crate::lanes::ir::{Binary, Fold, Id, Input, Op, Site, Values};
use crate::syntax::refuse;
use proc_macro2::TokenStream;
use syn::Result;

pub fn check(flow: &Flow, classes: &Classes) -> Result<Vec<Proof>> {
    let (mut proofs, mut regions) = (Vec::new(), Vec::new());
    flow.walk(&flow.body, &mut |statement| {
        if let Stmt::If(condition, then, _) = statement
            && let Some(Op::Best(best)) =
                flow.args(*condition).iter().map(|&arg| flow.op(arg)).find(|op| matches!(op, Op::Best(_)))
        {
            regions.push((&best.tokens, then));
        }
    });
    regions.into_iter().try_for_each(|(best, region)| check_payloads(flow, classes, best, region))?;
    for (key, variable) in classes.variables(flow) {
        if let Some(Fold { op: Binary::Add | Binary::Mul, .. }) =
            classes.carried.get(&key).and_then(|carried| carried.fold)
        {
            let at = variable.reads.iter().find(|&&read| classes.access(read).is_some()).unwrap_or(&variable.stores[0]);
            proofs.push(Proof::Integer(flow.ty(*at), "scanned", classes.accesses[&(*at, 0)].place.span()));
        }
    }
    for id in (0..flow.nodes.len()).map(Id) {
        match flow.op(id) {
            Op::Store(store) => proofs.extend(check_store(flow, classes, id, store)?),
            Op::Push(vec) if classes.accesses[&(id, 0)].repeats => return reordered(&vec.tokens, "these pushes"),
            Op::Improve { in_loop: true, .. } => {
                return reordered(&classes.accesses[&(flow.args(id)[1], 0)].place.tokens, "these comparisons");
            }
            Op::Input(Input::Around(_, place, _) | Input::Bound(place, ..)) | Op::Best(place)
                if classes.access(id).is_some_and(|access| access.moving.is_some()) =>
            {
                return refuse(
                    &place.tokens,
                    "the loop changes an index in this, so it is not one place for all iterations",
                );
            }
            Op::Shared(iterator) if classes.varies(id) => {
                let message = "only a range, by itself or with `rev()` or a literal `step_by`, may differ in length \
                               between lanes; use one, or a `while` loop";
                return refuse(iterator, message);
            }
            Op::Invoke(call) => {
                for (k, argument) in call.arguments.iter().enumerate() {
                    let is_given =
                        matches!(argument.given, Some(Given::Constant)) || classes.accesses.contains_key(&(id, k));
                    if !is_given && argument.lanes.is_none() {
                        return refuse(&argument.tokens, UNSHARED);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(proofs)
}

fn reordered<T>(at: &TokenStream, what: &str) -> Result<T> {
    refuse(
        at,
        format!(
            "lanes go through an inner loop together, which would reorder {what}; keep the value in a variable, and do \
             this after the inner loop"
        ),
    )
}

fn check_store(flow: &Flow, classes: &Classes, id: Id, store: &Store) -> Result<Option<Proof>> {
    let (at, access) = (&store.place.tokens, &classes.accesses[&(id, 0)]);
    match classes.role(id) {
        Some(Role::Recurrence) => super::recurrence(at, at),
        // The scalar form keeps a float's partial results only where it sees the update.
        Some(Role::Reduction(Binary::Add | Binary::Mul | Binary::Min | Binary::Max)) if store.site == Site::NOWHERE => {
            Ok(Some(Proof::Integer(flow.ty(id), "scanned", store.place.span())))
        }
        _ if !store.in_loop || access.own.is_some() || access.in_place.is_some() => Ok(None),
        Some(Role::Reduction(_) | Role::Folded | Role::Kept) => Ok(None),
        None if !access.repeats => Ok(None),
        Some(Role::Update) if store.adds() => Ok(Some(Proof::Integer(flow.ty(id), "reordered", store.place.span()))),
        Some(Role::Update) => refuse(
            at,
            "lanes go through an inner loop together, which reorders updates; inside one, only an integer `+=` may \
             update a slice",
        ),
        Some(_) => reordered(at, "these assignments"),
        None => refuse(
            at,
            "lanes go through an inner loop together, which would reorder these stores; inside one, store only to the \
             iteration's own element, row or column, such as `out[i]`, `out[i * width + c]` or `out[t * width + i]`",
        ),
    }
}

/// What runs only when an arg-min's comparison holds may do nothing but compute values and assign them.
fn check_payloads(flow: &Flow, classes: &Classes, best: &TokenStream, region: &[Stmt]) -> Result<()> {
    let mut effect = (flow.jumps_out(region) || !flow.assigned_in(region).is_empty()).then_some(best);
    flow.walk(region, &mut |statement| match statement {
        Stmt::Let(id) if classes.role(*id) != Some(Role::Payload) => match flow.op(*id) {
            Op::Store(store) => effect = Some(&store.place.tokens),
            Op::Push(place) | Op::Best(place) => effect = Some(&place.tokens),
            _ => {}
        },
        _ => {}
    });
    let message = "whether an iteration improves on the best depends on those before it, so this block can only assign \
                   variables from outside the loop; do the rest after the loop";
    effect.map_or(Ok(()), |effect| refuse(effect, message))
}
