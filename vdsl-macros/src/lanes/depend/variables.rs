//! The check that each variable from outside has one role, and is read only as that role allows.

use crate::lanes::ir::Values;
use crate::lanes::ir::classes::{Access, Classes, Role, Use};
use crate::lanes::ir::dependences::{Dependences, Meeting};
use crate::lanes::ir::flow::{Flow, Proof};
use crate::syntax::{quoted, refuse};
use syn::Result;

pub fn check(flow: &Flow, classes: &Classes, found: &mut Dependences) -> Result<()> {
    let is_assignment = |access: &Access| matches!(access.purpose, Use::Store(_)) && access.moving.is_none();
    let assignments = classes.accesses.iter().filter(|(_, access)| is_assignment(access));
    let assignments: Vec<_> =
        assignments.filter_map(|(&(id, _), access)| Some((id, access, classes.role(id)?))).collect();
    for (k, &(id, assignment, role)) in assignments.iter().enumerate() {
        let (at, name) = (&assignment.place.tokens, quoted(&assignment.place.tokens));
        for &(_, earlier, earlier_role) in
            assignments[..k].iter().filter(|(_, earlier, _)| earlier.key.may_overlap(&assignment.key))
        {
            let message = match (earlier_role, role) {
                (Role::Reduction(a), Role::Reduction(b)) if a == b && earlier.key == assignment.key => continue,
                // The unrolled copies of `sums[f(k)] += e` may meet in one element, which integers do not mind.
                (Role::Reduction(a), Role::Reduction(b)) if a == b && earlier.purpose == assignment.purpose => {
                    found.proofs.push(Proof::Integer(flow.ty(id), "reordered", assignment.place.span()));
                    continue;
                }
                _ if earlier.key != assignment.key => format!(
                    "this may overlap `{}`, which the loop also assigns; use a local variable for each, and store them \
                     after the loop",
                    quoted(&earlier.place.tokens)
                ),
                (Role::Latest | Role::Payload, Role::Latest | Role::Payload) | (Role::Folded | Role::Kept, _) => {
                    continue;
                }
                (Role::Push, Role::Push) if flow.types.is_lane(flow.ty(id)) => continue,
                (Role::Push, Role::Push) => {
                    "a lane loop pushes anything but numbers at one place, or the order would change; \
                    choose the value with `if`, and push it once"
                        .into()
                }
                _ => format!(
                    "`{name}` is already assigned in another way in this loop, so the result would depend on the order; \
                     use one kind of operator for each variable"
                ),
            };
            return refuse(at, message);
        }
        for (&(other, _), access) in
            classes.accesses.iter().filter(|(_, access)| access.key.may_overlap(&assignment.key))
        {
            let advice = match (access.purpose, role) {
                _ if is_assignment(access)
                    || classes.role(other) == Some(Role::Carried) && access.key == assignment.key =>
                {
                    continue;
                }
                (Use::Load | Use::Check, _) if access.line.is_some() && assignment.index_along(access).is_some() => {
                    if access.purpose == Use::Load {
                        found.meetings.entry(other).or_default().insert(Meeting::Variable(id));
                    }
                    continue;
                }
                (Use::Check | Use::Length, _) if access.moving.is_none() && !assignment.key.contains(&access.key) => {
                    continue;
                }
                (Use::Check, _) if access.moving.is_none() && role != Role::Push => continue,
                (Use::Store(_), _) => "use a local variable, and store it after the loop",
                (_, Role::Push) => "count the pushes in an integer, and read that instead",
                (_, Role::Best | Role::Payload) => {
                    "read an arg-min's variables after the loop, or give its `if` no condition after the comparison"
                }
                _ if access.key != assignment.key => {
                    "copy what the loop assigns to a local variable of its own, and store it after the loop"
                }
                _ => "copy it to a variable inside the loop, and use that",
            };
            return refuse(
                &access.place.tokens,
                format!("earlier iterations change `{name}`, and iterations run at once; {advice}"),
            );
        }
    }
    Ok(())
}
