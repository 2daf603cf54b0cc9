//! Branches, loops and labelled blocks, which become regions where a mask decides them.

use super::Pass;
use super::jumps::Target;
use super::regions::{Frame, Region, end_of};
use super::swizzle::Use;
use super::template::{Template, at, hidden};
use super::types::Ty;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprIf};

/// Each is several blocks in the output, and rustc's parser overflows its stack on about 170.
const MAX_MASK_DEPTH: usize = 128;

fn ends_in_jump(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(syn::Stmt::Expr(Expr::Break(_) | Expr::Continue(_), _)))
}

impl Pass<'_> {
    pub(super) fn branch(&mut self, expr: &mut Expr) -> Ty {
        let Expr::If(ExprIf { if_token, cond, then_branch, else_branch, .. }) = expr else { return Ty::Unknown };
        let mark = self.variables.mark();
        if self.condition(cond) != Ty::Mask {
            let ty = self.block(then_branch);
            self.variables.forget(mark);
            return ty.or(else_branch.as_mut().map_or(Ty::Unknown, |(_, otherwise)| self.whole(otherwise, Use::Value)));
        }
        if self.mask_depth() >= MAX_MASK_DEPTH {
            let message = format!(
                "a kernel may nest at most {MAX_MASK_DEPTH} branches on masks, of which each `else if` is one; split \
                 the chain, or look the values up with `table[indices]`"
            );
            self.refuse(if_token, message);
            return Ty::Unknown;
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
        let (then_ty, then) = self.arm(&taken, span, &mut template, |pass, template| {
            (pass.block(then_branch), template.take_block(then_branch))
        });
        let mut ty = then_ty.clone();
        let rest = match else_branch {
            None => quote_spanned!(span=> let () = #then;),
            Some((_, otherwise)) => {
                let (else_ty, otherwise) = self.arm(&other, span, &mut template, |pass, template| {
                    (pass.whole(otherwise, Use::Value), template.take_body(otherwise))
                });
                ty = then_ty.or(else_ty);
                quote_spanned! {span=>
                    let #other = &#runtime::Masked::unless(#token, #outer, #holds);
                    let (__vdsl_then, __vdsl_else) #unit = (#then, #otherwise);
                    #taken.merge(#token, __vdsl_then, __vdsl_else)
                }
            }
        };
        *expr = template.fill(quote_spanned!(span=> {
            let #holds = #runtime::Condition(#condition).mask();
            let #taken = &#runtime::Masked::when(#token, #outer, #holds);
            #rest
        }));
        ty
    }

    /// One branch of a masked `if`, as a region. A scalar value is given to all its lanes.
    fn arm(
        &mut self,
        mask: &Ident,
        span: Span,
        template: &mut Template,
        lower: impl FnOnce(&mut Self, &mut Template) -> (Ty, Ident),
    ) -> (Ty, TokenStream) {
        let (before, token, end) = (self.tally.cost, self.cx.token(), end_of(mask));
        let (ty, body) = self.within(Frame::Region(Region::new(mask.clone())), |pass| lower(pass, template));
        let (ty, body) = if ty == Ty::Scalar {
            (Ty::Vector, quote_spanned!(span=> #mask.splat(#token, #body)))
        } else {
            (ty, quote!(#body))
        };
        let mut arm = quote_spanned!(span=> #end: { #body });
        if self.is_worth_skipping(before) {
            arm = quote_spanned!(span=> if #mask.any(#token) { #arm } else { #mask.blank() });
        }
        (ty, arm)
    }

    pub(super) fn repetition(&mut self, expr: &mut Expr) -> Ty {
        let (site, mark) = (self.sites.open(), self.variables.mark());
        let (live, mut template) = (hidden("live", site.number), Template::default());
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
                let (test_site, before) = (self.sites.open(), self.tally.cost);
                let ty = match test_site.masked {
                    true => self.in_condition(&live, &mut header.cond, Self::condition),
                    false => self.condition(&mut header.cond),
                };
                if ty == Ty::Mask {
                    self.mask_site(test_site, header.while_token.span);
                    self.mask_site(site, header.while_token.span);
                    (test, costly_test) = (Some(template.take(&mut header.cond)), self.is_worth_skipping(before));
                }
                (header.while_token.span, &header.label, &mut header.body)
            }
            Expr::Loop(header) => (header.loop_token.span, &header.label, &mut header.body),
            _ => return Ty::Unknown,
        };
        self.target_body(Target::new(site, name, true, test.is_some()), body);
        self.variables.forget(mark);
        let (span, is_left) = (at(span), self.sites.left.contains(&site.number));
        if !site.masked {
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
        let turn = self.turn(site.number, body, span, &mut template);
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
            let #live = &#runtime::Masked::entering(#token, #outer);
            #repeated;
        }));
        Ty::Unknown
    }

    pub(super) fn labelled_block(&mut self, expr: &mut Expr) -> Ty {
        let Expr::Block(labelled) = expr else { return Ty::Unknown };
        let site = self.sites.open();
        let ty = self.target_body(Target::new(site, &labelled.label, false, false), &mut labelled.block);
        if !site.masked {
            return ty;
        }
        let (span, mut template) = (at(labelled.label.span()), Template::default());
        let (runtime, outer, live) = (self.runtime(span), self.scope(), hidden("live", site.number));
        let (turn, token) = (self.turn(site.number, &mut labelled.block, span, &mut template), self.token());
        *expr =
            template.fill(quote_spanned!(span=> { let #live = &#runtime::Masked::entering(#token, #outer); #turn }));
        Ty::Unknown
    }

    /// Lowers the body of a loop or labelled block.
    fn target_body(&mut self, target: Target, body: &mut Block) -> Ty {
        let (site, mut region) = (target.site, Region::new(hidden("turn", target.site.number)));
        // Lanes come back from a `continue`, so up to the first one a turn has all that the loop has.
        region.dormant = !(target.has_width || target.is_loop && self.sites.left.contains(&site.number));
        let ty = self.within(Frame::Target(target), |pass| {
            if site.masked { pass.within(Frame::Region(region), |pass| pass.block(body)) } else { pass.block(body) }
        });
        self.sites.close(site);
        ty
    }

    /// One turn of a masked loop, for the lanes that are still in it.
    fn turn(&mut self, site: usize, body: &mut Block, span: Span, template: &mut Template) -> TokenStream {
        let (live, turn, body) = (hidden("live", site), hidden("turn", site), template.take_block(body));
        let end = end_of(&turn);
        quote_spanned!(span=> let #turn = &#live.snapshot(); let () = #end: { #body };)
    }
}
