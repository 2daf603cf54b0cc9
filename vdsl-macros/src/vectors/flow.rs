//! Control flow under masks.
//!
//! Each masked branch and loop body is a *region*, with a variable that holds its active lanes. A `break` or
//! `continue` takes the current region's lanes out of the regions that it leaves, and skips to that region's end.

use super::swizzle::Use;
use super::template::{Template, at, hidden};
use super::types::Ty;
use super::{Pass, WORTH_SKIPPING};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::fmt::Display;
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprIf, Label, Lifetime};

pub enum Frame {
    Region {
        mask: Ident,
        /// The label of the region's block. The right side of `&&` or `||` has none, nor has a loop's condition.
        end: Option<Lifetime>,
        /// Whether it has had the same lanes as the region around it so far, and so restricts nothing yet.
        dormant: bool,
    },
    /// A loop or a labelled block. If it is masked, the next frame is the region of its body.
    Target(Target),
}

pub struct Target {
    site: usize,
    label: Option<Ident>,
    is_loop: bool,
    masked: bool,
    /// Whether the type of its mask is settled.
    has_width: bool,
    /// Whether lanes `break` out of it.
    is_left: bool,
}

fn label(name: &str, site: usize) -> Lifetime {
    Lifetime::new(&format!("'__vdsl_{name}{site}"), Span::mixed_site())
}

fn ends_in_jump(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(syn::Stmt::Expr(Expr::Break(_) | Expr::Continue(_), _)))
}

impl Pass<'_> {
    fn region(&self) -> Option<(&Ident, &Option<Lifetime>)> {
        self.frames.iter().rev().find_map(|frame| match frame {
            Frame::Region { mask, end, dormant: false } => Some((mask, end)),
            _ => None,
        })
    }

    pub(super) fn is_masked(&self) -> bool {
        self.region().is_some()
    }

    /// Whether this is in a masked block, rather than at most in a later part of a condition.
    pub(super) fn is_strict(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame, Frame::Region { end: Some(_), dormant: false, .. }))
    }

    pub(super) fn in_loop(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame, Frame::Target(target) if target.is_loop))
    }

    /// The variable of the current mask.
    pub(super) fn mask(&self) -> Option<Ident> {
        self.region().map(|(mask, _)| mask.clone())
    }

    /// The scope of an operation that inactive lanes must not take part in.
    pub(super) fn scope(&self) -> TokenStream {
        self.mask().map_or_else(|| self.all_lanes(), Ident::into_token_stream)
    }

    pub(super) fn refuse_under_mask(&mut self, tokens: impl ToTokens, message: impl Display) {
        if self.is_strict() {
            self.refuse(tokens, message);
        }
    }

    pub(super) fn in_condition<R>(&mut self, mask: Ident, lower: impl FnOnce(&mut Self) -> R) -> R {
        self.within(Frame::Region { mask, end: None, dormant: false }, lower).0
    }

    fn within<R>(&mut self, frame: Frame, lower: impl FnOnce(&mut Self) -> R) -> (R, Option<Frame>) {
        self.frames.push(frame);
        (lower(self), self.frames.pop())
    }

    /// Skips to the end of the current region if all its lanes have left.
    pub(super) fn leave_if_empty(&self) -> Option<Expr> {
        let (mask, Some(end)) = self.region()? else { return None };
        let token = self.cx.token();
        Some(Template::default().fill(quote!(if !#mask.any(#token) { break #end #mask.blank() })))
    }

    pub(super) fn branch(&mut self, expr: &mut Expr) -> Ty {
        let Expr::If(ExprIf { if_token, cond, then_branch, else_branch, .. }) = expr else { return Ty::Unknown };
        let mark = self.variables.mark();
        if self.condition(cond) != Ty::Mask {
            let ty = self.block(then_branch);
            self.variables.forget(mark);
            return ty.or(else_branch.as_mut().map_or(Ty::Unknown, |(_, otherwise)| self.expr(otherwise)));
        }
        let (span, mut template, site) = (at(if_token.span), Template::default(), self.fresh());
        let (runtime, outer, holds) = (self.runtime(span), self.scope(), Ident::new("__vdsl_holds", span));
        let token = self.token();
        // Nothing else would tell rustc the type of two branches that both jump.
        let both_jump = ends_in_jump(then_branch)
            && matches!(else_branch.as_ref().map(|(_, otherwise)| &**otherwise),
                Some(Expr::Block(otherwise)) if ends_in_jump(&otherwise.block));
        let unit = both_jump.then(|| quote_spanned!(span=> : ((), _)));
        let (condition, taken, other) = (template.take(cond), hidden("then", site), hidden("else", site));
        let (then_ty, then) = self.arm(&taken, label("then", site), span, &mut template, |pass, template| {
            (pass.block(then_branch), template.take_block(then_branch))
        });
        let mut ty = then_ty.clone();
        let rest = match else_branch {
            None => quote_spanned!(span=> let () = #then;),
            Some((_, otherwise)) => {
                let (else_ty, otherwise) =
                    self.arm(&other, label("else", site), span, &mut template, |pass, template| {
                        (pass.expr(otherwise), template.take_body(otherwise))
                    });
                ty = then_ty.or(else_ty);
                quote_spanned! {span=>
                    let mut #other = #runtime::Masked::unless(#token, #outer, #holds);
                    let (__vdsl_then, __vdsl_else) #unit = (#then, #otherwise);
                    #taken.merge(#token, __vdsl_then, __vdsl_else)
                }
            }
        };
        *expr = template.fill(quote_spanned!(span=> {
            let #holds = #runtime::Condition(#condition).mask();
            let mut #taken = #runtime::Masked::when(#token, #outer, #holds);
            #rest
        }));
        ty
    }

    /// One branch of a masked `if`, as a region. A scalar value is given to all its lanes.
    fn arm(
        &mut self,
        mask: &Ident,
        end: Lifetime,
        span: Span,
        template: &mut Template,
        lower: impl FnOnce(&mut Self, &mut Template) -> (Ty, Ident),
    ) -> (Ty, TokenStream) {
        let (before, token) = (self.tally.cost, self.cx.token());
        let ((ty, body), _) = self
            .within(Frame::Region { mask: mask.clone(), end: Some(end.clone()), dormant: false }, |pass| {
                lower(pass, template)
            });
        let (ty, body) = if ty == Ty::Scalar {
            (Ty::Vector, quote_spanned!(span=> #mask.splat(#token, #body)))
        } else {
            (ty, quote!(#body))
        };
        let mut arm = quote_spanned!(span=> #end: { #body });
        if self.tally.cost - before > WORTH_SKIPPING {
            arm = quote_spanned!(span=> if #mask.any(#token) { #arm } else { #mask.blank() });
        }
        (ty, arm)
    }

    pub(super) fn repetition(&mut self, expr: &mut Expr) -> Ty {
        let ((site, masked), mark) = (self.site(), self.variables.mark());
        let (live, mut template) = (hidden("live", site), Template::default());
        self.needs_a_lane();
        self.wake_regions();
        let (mut test, mut costly_test) = (None, false);
        let (span, name, body) = match expr {
            Expr::ForLoop(header) => {
                let element = self.used(&mut header.expr, Use::Place).element();
                self.variables.bind(&header.pat, element);
                (header.for_token.span, &header.label, &mut header.body)
            }
            Expr::While(header) => {
                let ((test_site, is_mask), before) = (self.site(), self.tally.cost);
                let ty = match is_mask {
                    true => self.in_condition(live.clone(), |pass| pass.condition(&mut header.cond)),
                    false => self.condition(&mut header.cond),
                };
                if ty == Ty::Mask {
                    self.masked_sites.insert(site);
                    self.masked_sites.insert(test_site);
                    (test, costly_test) =
                        (Some(template.take(&mut header.cond)), self.tally.cost - before > WORTH_SKIPPING);
                }
                (header.while_token.span, &header.label, &mut header.body)
            }
            Expr::Loop(header) => (header.loop_token.span, &header.label, &mut header.body),
            _ => return Ty::Unknown,
        };
        let (target, jumps) = (Target::new(site, name, true, masked, test.is_some()), self.tally.jumps);
        let (_, is_left) = self.target_body(target, body);
        self.variables.forget(mark);
        let span = at(span);
        if !masked {
            // Lanes that jump to a loop further out must not be followed by further turns of this one.
            if self.tally.jumps > jumps
                && let Some(check) = self.leave_if_empty()
            {
                let turn = template.take_block(body);
                let check = template.hole(check);
                body.stmts = vec![syn::Stmt::Expr(template.fill(quote_spanned!(span=> { #turn; #check; })), None)];
            }
            return Ty::Unknown;
        }
        let (runtime, outer, token) = (self.runtime(span), self.scope(), self.token());
        let stop = quote_spanned!(span=> if !#live.any(#token) { break; });
        let first = test
            .as_ref()
            .map(|test| quote_spanned!(span=> #live.keep(#token, #runtime::Condition(#test).mask()); #stop));
        let last = (is_left && (test.is_none() || costly_test)).then_some(&stop);
        // After the test, which LLVM copies to the end of the loop along with whatever comes before it.
        let pin = (is_left || test.is_some()).then(|| quote_spanned!(span=> #live.pin(#token);));
        let turn = self.turn(site, body, span, &mut template);
        let mut body_expr = template.fill(quote_spanned!(span=> { #first #pin #turn #last }));
        let mut template = Template::default();
        let repeated = match expr {
            Expr::ForLoop(syn::ExprForLoop { label, body, .. }) | Expr::While(syn::ExprWhile { label, body, .. })
                if test.is_none() =>
            {
                (*label, body.stmts) = (None, vec![syn::Stmt::Expr(body_expr, None)]);
                template.take(expr).into_token_stream()
            }
            _ => {
                let body = template.take(&mut body_expr);
                quote_spanned!(span=> loop { #body })
            }
        };
        *expr = template.fill(quote_spanned!(span=> {
            let mut #live = #runtime::Masked::entering(#token, #outer);
            #repeated;
        }));
        Ty::Unknown
    }

    pub(super) fn labelled_block(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Block(labelled) = expr else { return Ty::Unknown };
        let (site, masked) = self.site();
        let (ty, _) = self.target_body(Target::new(site, &labelled.label, false, masked, false), &mut labelled.block);
        if !masked {
            return ty;
        }
        let (span, mut template) = (at(labelled.label.span()), Template::default());
        let (runtime, outer, live) = (self.runtime(span), self.scope(), hidden("live", site));
        let (turn, token) = (self.turn(site, &mut labelled.block, span, &mut template), self.token());
        *expr =
            template.fill(quote_spanned!(span=> { let mut #live = #runtime::Masked::entering(#token, #outer); #turn }));
        Ty::Unknown
    }

    /// Lowers the body of a loop or labelled block. Gives its type, and whether lanes `break` out of it.
    fn target_body(&mut self, target: Target, body: &mut Block) -> (Ty, bool) {
        // Lanes come back from a `continue`, so up to the first one a turn has all that the loop has.
        let (site, masked, (shrink_site, shrinks)) = (target.site, target.masked, self.site());
        let dormant = !target.has_width && !shrinks;
        let (ty, frame) = self.within(Frame::Target(target), |pass| {
            let region = Frame::Region { mask: hidden("turn", site), end: Some(label("turn", site)), dormant };
            if masked { pass.within(region, |pass| pass.block(body)).0 } else { pass.block(body) }
        });
        let is_left = matches!(frame, Some(Frame::Target(target)) if target.is_left && target.is_loop);
        if is_left {
            self.masked_sites.insert(shrink_site);
        }
        (ty, is_left)
    }

    /// Code in an inner loop may run again after some lanes have jumped.
    fn wake_regions(&mut self) {
        for frame in &mut self.frames {
            if let Frame::Region { dormant, .. } = frame {
                *dormant = false;
            }
        }
    }

    /// One turn of a masked loop, for the lanes that are still in it.
    fn turn(&mut self, site: usize, body: &mut Block, span: Span, template: &mut Template) -> TokenStream {
        let (live, turn, end, body) =
            (hidden("live", site), hidden("turn", site), label("turn", site), template.take_block(body));
        quote_spanned!(span=> let mut #turn = #live; let () = #end: { #body };)
    }

    pub(super) fn jump(&mut self, expr: &mut Expr) -> Ty {
        let (name, breaks, span, has_value) = match expr {
            Expr::Break(exit) => {
                exit.expr.iter_mut().for_each(|value| _ = self.expr(value));
                (&exit.label, true, exit.break_token.span, exit.expr.is_some())
            }
            Expr::Continue(next) => (&next.label, false, next.continue_token.span, false),
            _ => return Ty::Unknown,
        };
        let is_meant =
            |target: &Target| name.as_ref().map_or(target.is_loop, |name| target.label.as_ref() == Some(&name.ident));
        let Some(position) =
            self.frames.iter().rposition(|frame| matches!(frame, Frame::Target(target) if is_meant(target)))
        else {
            return Ty::Unknown;
        };
        let [Frame::Target(target), inner @ ..] = &mut self.frames[position..] else { return Ty::Unknown };
        let mut left: Vec<(Ident, Option<Lifetime>)> = Vec::new();
        for frame in inner {
            match frame {
                Frame::Region { mask, end, dormant } => {
                    *dormant = false;
                    left.push((mask.clone(), end.clone()));
                }
                Frame::Target(passed) if passed.masked => {
                    passed.is_left = true;
                    left.push((hidden("live", passed.site), None));
                }
                Frame::Target(_) => {}
            }
        }
        let Some((current, end)) = left.pop() else { return Ty::Unknown };
        let (site, settles_width) = (target.site, !target.has_width && !left.is_empty());
        target.has_width |= settles_width;
        target.is_left |= breaks;
        self.masked_sites.insert(site);
        let (Some(end), false) = (end, has_value) else {
            let message = match has_value {
                true => {
                    "lanes may leave at different times, so `break` cannot have a value; assign it to a vector first"
                }
                false => "a condition on masks cannot be left by a jump; test the mask in an `if` of its own",
            };
            self.errors.push(syn::Error::new(span, message));
            return Ty::Unknown;
        };
        let token = self.token();
        let masks = left.iter().map(|(mask, _)| mask.clone()).chain(breaks.then(|| hidden("live", site)));
        let leaves = masks.enumerate().map(|(k, mask)| {
            let leave = Ident::new(if k == 0 && settles_width { "leave_first" } else { "leave" }, at(span));
            quote_spanned!(at(span)=> #mask.#leave(#token, #current);)
        });
        *expr = Template::default().fill(quote_spanned!(at(span)=> { #(#leaves)* break #end #current.blank() }));
        self.tally.jumps += 1;
        Ty::Unknown
    }
}

impl Target {
    fn new(site: usize, label: &Option<Label>, is_loop: bool, masked: bool, has_width: bool) -> Self {
        Self {
            site,
            label: label.as_ref().map(|label| label.name.ident.clone()),
            is_loop,
            masked,
            has_width,
            is_left: false,
        }
    }
}
