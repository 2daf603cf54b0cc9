//! The check that no iteration touches an element that another one writes.

use crate::lanes::ir::Id;
use crate::lanes::ir::classes::{Access, Classes, Own, OwnStride, Use};
use crate::lanes::ir::flow::Proof;
use crate::syntax::{quoted, refuse};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use syn::Result;

const ROWS: &str = "this is reached through the same slice as one that the loop writes; borrow the two separately \
    before the loop, with `split_at_mut` or a pattern such as `let [a, b] = rows`";

fn is_store(access: &Access) -> bool {
    matches!(access.purpose, Use::Store(_))
}

pub fn check(classes: &Classes) -> Result<Vec<Proof>> {
    let all = || classes.accesses.iter().map(|(&(id, _), access)| (id, access));
    let (mut proofs, mut checked) = (Vec::new(), BTreeSet::new());
    for (id, write) in all().filter(|(_, access)| is_store(access) && access.moving.is_some()) {
        // A bounds check matters only where it shares the records that are written.
        let counts = |other: &Access| match (other.purpose, other.moving) {
            (Use::Check, moving) => moving.is_some() && write.own.is_some() && other.key == write.key,
            (Use::Length | Use::Store(_), None) => false,
            _ => other.key.may_overlap(&write.key),
        };
        let others: Vec<_> = all().filter(|&(other, access)| other != id && counts(access)).collect();
        others.iter().try_for_each(|&other| check_pair((id, write), other))?;
        if checked.insert(&write.key) {
            proofs.extend(check_offsets(write, &others)?);
            let is_borrowed =
                |other: &Access| other.moving.is_some() && other.purpose != Use::Whole && other.key != write.key;
            if let Some((_, other)) =
                all().find(|(_, other)| is_borrowed(other) && !other.key.borrows_apart(&write.key))
            {
                return refuse(&other.place.tokens, ROWS);
            }
        }
    }
    Ok(proofs)
}

fn check_pair((write_id, write): (Id, &Access), (other_id, other): (Id, &Access)) -> Result<()> {
    let (written, at) = (|| quoted(&write.place.tokens), &other.place.tokens);
    let parts_overlap = write.part.as_ref().zip(other.part.as_ref()).is_none_or(|(a, b)| a.may_overlap(b));
    match (&write.own, &other.own) {
        (None, _) if other.purpose == write.purpose => Ok(()),
        (None, None) if is_store(other) && write.key == other.key && !parts_overlap => Ok(()),
        (None, _) => refuse(
            at,
            format!(
                "the loop writes `{}`, where any iteration might, so that slice may appear only once in the body; use \
                 one `op=` update, or read from a copy",
                written()
            ),
        ),
        (Some(_), Some(_)) if write.key != other.key => refuse(at, ROWS),
        (Some(a), Some(b)) if a.line == b.line => {
            // A load takes what was stored from the cell of the same part.
            let comes_first = other.purpose == Use::Load && other_id < write_id && !(other.repeats && write.repeats);
            if a.offset != b.offset
                || write.part == other.part
                || !parts_overlap
                || comes_first
                || other.purpose == Use::Check
            {
                return Ok(());
            }
            refuse(
                at,
                format!(
                    "this may or may not be the `{}` that the loop writes; use constant indices inside an element",
                    written()
                ),
            )
        }
        // A write of that kind has its own, better, message.
        (Some(_), None) if is_store(other) => check_pair((other_id, other), (write_id, write)),
        _ => carried(write, other),
    }
}

fn carried<T>(write: &Access, other: &Access) -> Result<T> {
    let message = format!(
        "another iteration may write this element, as `{}`, and iterations run at once; read from a copy of the slice, \
         split it with `split_at_mut`, or use an ordinary loop",
        quoted(&write.place.tokens)
    );
    refuse(&other.place.tokens, message)
}

/// The constant offsets must fit in one stride. Where that depends on named constants, gives assertions of it.
fn check_offsets(write: &Access, others: &[(Id, &Access)]) -> Result<Vec<Proof>> {
    let accesses = [write].into_iter().chain(others.iter().map(|&(_, access)| access));
    let all: Vec<(&Access, &Own)> = accesses.filter_map(|access| Some((access, access.own.as_ref()?))).collect();
    let Some(&(lowest, least)) = all.iter().min_by_key(|(_, own)| own.offset) else { return Ok(Vec::new()) };
    let mut proofs = Vec::new();
    for &(access, own) in &all {
        let (offset, absent_if) = (own.offset as i128, &access.absent_if);
        let fits = match &own.stride {
            OwnStride::Literal(stride) if own.offset.abs_diff(least.offset) < *stride => continue,
            OwnStride::Literal(_) if absent_if.is_empty() => {
                let is_the_write = access.place.tokens.to_string() == write.place.tokens.to_string();
                return carried(write, if is_the_write { lowest } else { access });
            }
            OwnStride::Literal(_) => quote!(false),
            OwnStride::Named(stride) => quote!(#offset < ::core::primitive::i128::abs(#stride)),
            OwnStride::Chunk | OwnStride::Column => continue,
        };
        // As the macro's own code, the casts are not linted.
        let span = proc_macro2::Span::mixed_site().located_at(access.place.span());
        let message =
            "another iteration writes this element: the offsets into a written slice must be below its stride";
        proofs.push(Proof::Code(quote_spanned!(span=> const { ::core::assert!(#(#absent_if ||)* #fits, #message) };)));
    }
    Ok(proofs)
}
