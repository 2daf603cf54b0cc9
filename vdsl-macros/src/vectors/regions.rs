//! The masks that code runs under.
//!
//! Each masked branch, loop body and later part of a condition is a *region*. Its variable refers to its active lanes,
//! so an operation heeds the lanes that are left once its operands have been evaluated. Code that could be seen to run
//! starts only if its region has a lane, and wherever lanes jump out of a region, the rest is skipped if none remains.

use super::Pass;
use super::jumps::Target;
use super::template::{Template, attributes, restore};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::fmt::Display;
use syn::{Expr, Lifetime};

pub enum Frame {
    Region(Region),
    /// A loop or a labelled block. If it is masked, the next frame is the region of its body.
    Target(Target),
}

pub struct Region {
    pub mask: Ident,
    /// The label of the region's block.
    pub end: Lifetime,
    /// Whether it is the right side of `&&` or `||`, or a loop's condition, where any call is allowed.
    is_condition: bool,
    /// Whether it has had the same lanes as the region around it so far, and so restricts nothing yet.
    pub dormant: bool,
    /// The jumps so far that take some of its lanes.
    pub departures: usize,
}

impl Region {
    pub fn new(mask: Ident) -> Self {
        Self { end: end_of(&mask), mask, is_condition: false, dormant: false, departures: 0 }
    }
}

/// The label of the region that has this variable.
pub fn end_of(mask: &Ident) -> Lifetime {
    Lifetime::new(&format!("'{mask}"), Span::mixed_site())
}

impl Pass<'_> {
    /// The regions around the current expression, innermost first.
    fn regions(&self) -> impl Iterator<Item = &Region> {
        self.frames.iter().rev().filter_map(|frame| if let Frame::Region(region) = frame { Some(region) } else { None })
    }

    pub(super) fn mask_depth(&self) -> usize {
        self.regions().count()
    }

    fn region(&self) -> Option<&Region> {
        self.regions().find(|region| !region.dormant)
    }

    pub(super) fn is_masked(&self) -> bool {
        self.region().is_some()
    }

    /// Whether this is in a masked block, rather than at most in a later part of a condition.
    pub(super) fn is_strict(&self) -> bool {
        self.regions().any(|region| !region.dormant && !region.is_condition)
    }

    /// Whether the mask may get its type from later code: the rest of a loop's condition, or a first jump.
    pub(super) fn is_length_open(&self) -> bool {
        let current = self.frames.iter().rposition(|frame| matches!(frame, Frame::Region(region) if !region.dormant));
        let around = current.and_then(|current| self.frames[..current].last()?.target());
        around.is_some_and(|target| target.site.masked && !target.has_width)
            || self.region().is_some_and(|region| region.is_condition)
    }

    pub(super) fn in_loop(&self) -> bool {
        self.frames.iter().any(Frame::is_loop)
    }

    /// Whether the innermost region holds a scalar loop, and that the current expression.
    pub(super) fn in_scalar_loop(&self) -> bool {
        self.frames.iter().rev().take_while(|frame| !matches!(frame, Frame::Region(_))).any(Frame::is_loop)
    }

    /// A count that grows over code in which the innermost region may lose lanes.
    pub(super) fn departures(&self) -> usize {
        self.regions().next().map_or(0, |region| region.departures)
    }

    /// The variable of the current mask.
    pub(super) fn mask(&self) -> Option<Ident> {
        self.region().map(|region| region.mask.clone())
    }

    /// The scope of an operation that inactive lanes must not take part in.
    pub(super) fn scope(&self) -> TokenStream {
        self.mask().map_or_else(|| self.all_lanes(), Ident::into_token_stream)
    }

    /// Call it after lowering the operands, in which a jump may have brought the first mask.
    pub(super) fn refuse_under_mask(&mut self, tokens: impl ToTokens, message: impl Display) {
        if self.is_strict() {
            self.refuse(tokens, message);
        }
    }

    pub(super) fn within<R>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> R) -> R {
        self.frames.push(frame);
        let result = lower(self);
        self.frames.pop();
        result
    }

    /// Lowers a part of a condition that only the lanes of `mask` reach.
    pub(super) fn in_condition<R>(
        &mut self,
        mask: &Ident,
        part: &mut Expr,
        lower: impl FnOnce(&mut Self, &mut Expr) -> R,
    ) -> R {
        let (region, skips) = (Region { is_condition: true, ..Region::new(mask.clone()) }, self.tally.skips);
        let result = self.within(Frame::Region(region), |pass| lower(pass, part));
        if self.tally.skips > skips {
            let (runtime, end, mut template) = (self.runtime(Span::mixed_site()), end_of(mask), Template::default());
            let value = template.take(part);
            *part = template.fill(quote!(#end: { #runtime::Condition(#value).mask() }));
        }
        result
    }

    /// Code in an inner loop may run again after some lanes have jumped.
    pub(super) fn wake_regions(&mut self) {
        for frame in &mut self.frames {
            if let Frame::Region(region) = frame {
                region.dormant = false;
            }
        }
    }

    /// A statement that skips to the end of the current region if that has no lane.
    pub(super) fn leave_if_empty(&mut self) -> Option<TokenStream> {
        let (Region { mask, end, .. }, token) = (self.region()?, self.cx.token());
        let check = quote!(if !#mask.any(#token) { break #end #mask.blank() });
        self.tally.skips += 1;
        Some(check)
    }

    /// Makes an operand that lanes jump out of the last thing to run, if it takes them all.
    pub(super) fn leave_after(&mut self, operand: &mut Expr) {
        let Some(check) = self.leave_if_empty() else { return };
        let (mut template, value) = (Template::default(), Ident::new("__vdsl_value", Span::mixed_site()));
        let (kept, hole) = (attributes(operand).map(std::mem::take), template.take(operand));
        *operand = template.fill(quote!(match #hole { #value => { #check #value } }));
        restore(operand, kept);
    }
}

impl Frame {
    pub fn target(&self) -> Option<&Target> {
        if let Frame::Target(target) = self { Some(target) } else { None }
    }

    fn is_loop(&self) -> bool {
        matches!(self, Frame::Target(target) if target.is_loop)
    }
}
