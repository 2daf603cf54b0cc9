//! Closures and `async` blocks, which run apart from the kernel that they are written in.

use super::Pass;
use super::template::Template;
use super::types::Ty;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Block, ExprClosure, parse_quote};

impl Pass<'_> {
    /// A closure may be called anywhere, or not be inlined, so one that works on vectors dispatches for itself.
    pub(super) fn closure(&mut self, closure: &mut ExprClosure, inputs: Vec<Ty>) -> Ty {
        let mark = self.variables.mark();
        for (pattern, ty) in closure.inputs.iter().zip(inputs.into_iter().chain(std::iter::repeat(Ty::Unknown))) {
            self.variables.bind(pattern, ty);
        }
        let (works, probes) = self.detached(|pass| pass.expr(&mut closure.body));
        self.variables.forget(mark);
        if works || probes {
            let mut template = Template::default();
            let body = template.take_body(&mut closure.body);
            let statements = if works && closure.asyncness.is_none() {
                self.tally.vector_calls += 1;
                self.cx.dispatch(closure.output.to_token_stream(), TokenStream::new(), quote!(#body))
            } else {
                let portable = self.portable_token();
                quote!(#portable #body)
            };
            *closure.body = template.fill(quote!({ #statements }));
        }
        Ty::Unknown
    }

    /// An `async` block may resume on another thread, so it stays on the portable back end.
    pub(super) fn async_block(&mut self, block: &mut Block) -> Ty {
        let (works, probes) = self.detached(|pass| pass.block(block));
        if works || probes {
            let portable = self.portable_token();
            block.stmts.insert(0, parse_quote!(#portable));
        }
        Ty::Unknown
    }

    fn portable_token(&self) -> TokenStream {
        let (private, token) = (self.cx.private(proc_macro2::Span::call_site()), self.cx.token());
        quote!(let #token = #private::Token::PORTABLE;)
    }

    /// Lowers code that runs apart from where it is written. Says whether it has vector work, and whether it has
    /// probes.
    fn detached(&mut self, lower: impl FnOnce(&mut Self) -> Ty) -> (bool, bool) {
        let (frames, in_closure, before) = (std::mem::take(&mut self.frames), self.in_closure, self.tally);
        self.in_closure = true;
        lower(self);
        let after = self.tally;
        (self.frames, self.in_closure, self.tally) = (frames, in_closure, before);
        // A macro that holds this code has to know that it changed.
        self.tally.rewrites =
            after.rewrites + (after.vector_work - before.vector_work) + (after.probes - before.probes);
        (after.vector_work > before.vector_work, after.probes > before.probes)
    }
}
