//! The check that no iteration touches an element that another one writes.

use super::own::Own;
use super::{Lowering, refuse};
use crate::collections::Collect;
use crate::lanes::ir::place::{Place, PlaceKey};
use crate::syntax::quoted;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Result;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Read,
    Check,
    Length,
    /// With its site. The unrolled copies of an update count as one, and so do the stores to the parts of an element.
    Write {
        site: usize,
    },
}

pub struct Access {
    pub key: PlaceKey,
    pub tokens: TokenStream,
    pub kind: Kind,
    own: Option<Own>,
    /// The fields and indices inside the element, if they are the same in every iteration.
    part: Option<PlaceKey>,
    /// The hash of the index, if that is a line.
    line: Option<u64>,
    absent_if: Vec<TokenStream>,
}

impl Access {
    /// Whether the two reach different fields, in whichever elements.
    fn has_other_part_than(&self, other: &Self) -> bool {
        self.key == other.key && self.part.as_ref().zip(other.part.as_ref()).is_some_and(|(a, b)| !a.may_overlap(b))
    }
}

impl Lowering<'_> {
    pub(super) fn record(&mut self, place: &Place, kind: Kind, own: Option<Own>) {
        let key = self.p.key(place);
        let offset = own.as_ref().map(|own| own.offset);
        if matches!(kind, Kind::Write { .. })
            || offset.is_some() && matches!(self.facts.outer.written.get(&key), Some(Some(_)))
        {
            let least = self.found.written.get_or_insert(key.clone(), offset);
            *least = (*least).min(offset);
        }
        let absent_if = self.memory.absent_if.clone();
        let rest = self.p.first_dynamic(&place.path).map(|position| &place.path[position + 1..]);
        let part = rest.filter(|rest| self.p.first_dynamic(rest).is_none()).map(|rest| self.p.part_key(rest));
        let line = self.line_of(place).map(|(_, line)| line.hash(&self.p));
        self.memory.accesses.push(Access { key, tokens: place.tokens.clone(), kind, own, part, line, absent_if });
    }

    /// Notes a read that could reach anything inside the place.
    pub(super) fn note_whole_read(&mut self, place: &Place) {
        self.record(place, Kind::Read, None);
    }

    pub(super) fn note_length(&mut self, place: &Place) {
        self.record(place, Kind::Length, None);
    }

    /// Finds the slices that would be scattered to, but that have the same line as an index more than once.
    pub(super) fn find_columns(&mut self) {
        let accesses = &self.memory.accesses;
        let scatters =
            accesses.iter().filter(|access| matches!(access.kind, Kind::Write { .. }) && access.own.is_none());
        for write in scatters.filter(|write| write.line.is_some()) {
            if accesses
                .iter()
                .any(|other| (&other.key, other.line) == (&write.key, write.line) && other.kind != write.kind)
            {
                self.facts.columns.insert(write.key.clone());
            }
        }
    }

    pub(super) fn check_dependences(&mut self) -> Result<()> {
        let accesses = &self.memory.accesses;
        let mut checked = Vec::new();
        for (k, write) in accesses.iter().enumerate().filter(|(_, access)| matches!(access.kind, Kind::Write { .. })) {
            let others = accesses.iter().enumerate().filter(|&(j, other)| j != k && other.kind != Kind::Length);
            let others: Vec<&Access> =
                others.map(|(_, other)| other).filter(|other| other.key.may_overlap(&write.key)).collect_vec();
            for other in &others {
                check_pair(write, other)?;
            }
            if !checked.contains(&&write.key) {
                checked.push(&write.key);
                self.p.assertions.extend(check_offsets(write, &others)?);
            }
            let borrowed = |key: &&PlaceKey| **key != write.key && !key.borrows_apart(&write.key);
            if let Some(other) = self
                .memory
                .addresses
                .slices
                .entries()
                .iter()
                .map(|(key, _)| key)
                .filter(borrowed)
                .find_map(|key| accesses.iter().find(|access| access.key == *key))
            {
                return refuse(&other.tokens, ROWS);
            }
        }
        Ok(())
    }
}

const ROWS: &str = "this is reached through the same slice as one that the loop writes; borrow the two separately \
    before the loop, with `split_at_mut` or a pattern such as `let [a, b] = rows`";

fn check_pair(write: &Access, other: &Access) -> Result<()> {
    let written = quoted(&write.tokens);
    match (&write.own, &other.own) {
        (None, _) if other.kind == write.kind => Ok(()),
        (None, None) if matches!(other.kind, Kind::Write { .. }) && write.has_other_part_than(other) => Ok(()),
        (None, _) => refuse(
            &other.tokens,
            format!(
                "the loop writes `{written}`, where any iteration might, so that slice may appear only once in the \
                 body; use one `op=` update, or read from a copy"
            ),
        ),
        (Some(_), Some(_)) if write.key != other.key => refuse(&other.tokens, ROWS),
        (Some(a), Some(b)) if a.line == b.line => {
            if a.offset == b.offset && a.part != b.part && a.part.may_overlap(&b.part) && other.kind != Kind::Check {
                return refuse(
                    &other.tokens,
                    format!(
                        "this may or may not be the `{written}` that the loop writes; use constant indices inside an \
                         element"
                    ),
                );
            }
            Ok(())
        }
        // A write of that kind has its own, better, message.
        (Some(_), None) if matches!(other.kind, Kind::Write { .. }) => check_pair(other, write),
        _ => carried(write, other),
    }
}

fn carried<T>(write: &Access, other: &Access) -> Result<T> {
    let message = format!(
        "another iteration may write this element, as `{}`, and iterations run at once; read from a copy of the slice, \
         split it with `split_at_mut`, or use an ordinary loop",
        quoted(&write.tokens)
    );
    refuse(&other.tokens, message)
}

/// The constant offsets must fit in one stride. Where that depends on named constants, gives assertions of it.
fn check_offsets(write: &Access, others: &[&Access]) -> Result<Vec<TokenStream>> {
    let Some(own) = &write.own else { return Ok(Vec::new()) };
    let (mut all, mut lowest, mut least) = (vec![(write, own)], write, own.offset);
    for &access in others {
        let Some(own) = &access.own else { continue };
        all.push((access, own));
        if own.offset < least {
            (lowest, least) = (access, own.offset);
        }
    }
    let mut assertions = Vec::new();
    for (access, own) in all {
        let (distance, absent_if) = (own.offset.abs_diff(least) as usize, &access.absent_if);
        let fits = match (own.stride, &own.named_stride) {
            (Some(stride), _) if (distance as u64) < stride => continue,
            (Some(_), _) if absent_if.is_empty() => {
                return carried(
                    write,
                    if std::ptr::eq(access, write) || access.tokens.to_string() == write.tokens.to_string() {
                        lowest
                    } else {
                        access
                    },
                );
            }
            (Some(_), _) => quote!(false),
            (None, Some(name)) if !own.chunk => {
                let offset = own.offset as i128;
                quote!(#offset < #name.abs())
            }
            (None, _) => continue,
        };
        // As the macro's own code, the casts are not linted.
        let span = proc_macro2::Span::mixed_site().located_at(syn::spanned::Spanned::span(&access.tokens));
        let message =
            "another iteration writes this element: the offsets into a written slice must be below its stride";
        assertions.push(quote_spanned!(span=> const { ::core::assert!(#(#absent_if ||)* #fits, #message) };));
    }
    Ok(assertions)
}
