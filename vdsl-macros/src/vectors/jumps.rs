//! `break` and `continue` under a mask, which take the current region's lanes out of the regions that they leave, and
//! skip to that region's end.

use super::Pass;
use super::regions::Frame;
use super::sites::Site;
use super::template::{Template, at, hidden};
use super::types::{Ty, innermost};
use proc_macro2::Ident;
use quote::quote_spanned;
use syn::{Expr, Label, Lifetime};

/// A loop or a labelled block.
pub struct Target {
    pub site: Site,
    label: Option<Ident>,
    pub is_loop: bool,
    /// Whether the type of its mask is settled.
    pub has_width: bool,
}

impl Target {
    pub fn new(site: Site, label: &Option<Label>, is_loop: bool, has_width: bool) -> Self {
        Self { site, label: label.as_ref().map(|label| label.name.ident.clone()), is_loop, has_width }
    }
}

impl Pass<'_> {
    pub(super) fn jump(&mut self, expr: &mut Expr) -> Ty {
        let (name, breaks, span, has_value) = match expr {
            Expr::Break(exit) => {
                exit.expr.iter_mut().for_each(|value| _ = self.expr(value));
                (&exit.label, true, exit.break_token.span, exit.expr.is_some())
            }
            Expr::Continue(next) => (&next.label, false, next.continue_token.span, false),
            _ => return Ty::Unknown,
        };
        let Some(position) = self.frame_of(name) else { return Ty::Unknown };
        let [Frame::Target(target), inner @ ..] = &mut self.frames[position..] else { return Ty::Unknown };
        let passed = inner.iter().filter_map(Frame::target).map(|passed| passed.site.number);
        self.sites.left.extend(passed.chain(breaks.then_some(target.site.number)));
        self.sites.jumps.push(target.site.number);
        let Some(innermost) = inner.iter().rposition(|frame| matches!(frame, Frame::Region(_))) else {
            return Ty::Unknown;
        };
        let [passed @ .., Frame::Region(current)] = &mut inner[..=innermost] else { return Ty::Unknown };
        current.dormant = false;
        let (current, end) = (current.mask.clone(), current.end.clone());
        let mut left = Vec::new();
        for frame in passed {
            match frame {
                Frame::Region(region) => {
                    (region.dormant, region.departures) = (false, region.departures + 1);
                    left.push(region.mask.clone());
                }
                Frame::Target(passed) => left.extend(passed.site.masked.then(|| hidden("live", passed.site.number))),
            }
        }
        let (site, settles_width) = (target.site, !target.has_width && !left.is_empty());
        target.has_width |= settles_width;
        self.mask_site(site, span);
        if has_value {
            let message =
                "lanes may leave at different times, so `break` cannot have a value; assign it to a vector first";
            self.errors.push(syn::Error::new(span, message));
            return Ty::Unknown;
        }
        let token = self.token();
        left.extend(breaks.then(|| hidden("live", site.number)));
        let leaves = left.iter().enumerate().map(|(k, mask)| {
            let leave = Ident::new(if k == 0 && settles_width { "leave_first" } else { "leave" }, at(span));
            quote_spanned!(at(span)=> #mask.#leave(#token, #current);)
        });
        *expr = Template::default().fill(quote_spanned!(at(span)=> { #(#leaves)* break #end #current.blank() }));
        self.tally.skips += 1;
        Ty::Unknown
    }

    /// The position among the frames of the target that a jump with this label goes to.
    fn frame_of(&self, label: &Option<Lifetime>) -> Option<usize> {
        let mut targets = self.frames.iter().map(Frame::target);
        match label {
            Some(label) => innermost(targets.map(|target| target?.label.as_ref()), &label.ident),
            None => targets.rposition(|target| target.is_some_and(|target| target.is_loop)),
        }
    }
}
