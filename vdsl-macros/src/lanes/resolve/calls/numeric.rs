//! std's numeric functions that are no methods of one lane type: `cmp::min`, `size_of` and `try_from`.

use super::Resolver;
use crate::lanes::ir::tree::{Kind, Method};
use crate::lanes::ir::types::Ty;
use crate::lanes::operations::Operation;
use crate::lanes::resolve::library::{Operand, without_generics};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Result, parse_quote, parse_quote_spanned};

impl Resolver<'_> {
    /// `None` for any other function.
    pub(super) fn numeric_function(&mut self, call: &mut ExprCall, function: &ExprPath) -> Result<Option<Kind>> {
        let names: Vec<String> = function.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let (path, Some(last)) = (names.join("::"), function.path.segments.last()) else { return Ok(None) };
        let (name, span) = (last.ident.clone(), last.ident.span());
        Ok(Some(match (path.trim_start_matches("std::").trim_start_matches("core::"), call.args.len()) {
            ("mem::size_of" | "size_of" | "mem::align_of" | "align_of", 0) => {
                self.prove_same(quote!(::core::mem::#name::<()>), &without_generics(&call.func));
                Kind::Constant(Some(Ty::USIZE))
            }
            ("cmp::min" | "cmp::max", 2) => {
                self.prove_same(quote!(::core::cmp::#name::<()>), &without_generics(&call.func));
                let (operands, owner) = (self.arguments(call)?, Some((parse_quote_spanned!(span=> _), None)));
                return Ok(Operation::named(&name.to_string())
                    .map(|operation| Kind::Method(Method { operation, name, owner, operands })));
            }
            _ => {
                let owner =
                    syn::parse_str(&names[0]).ok().filter(|_| names.len() == 2 && Ty::named(&names[0]).is_some());
                match (name.to_string().as_str(), call.args.first_mut(), owner) {
                    ("min_value" | "max_value", None, Some(owner)) => Kind::Constant(self.primitive(&owner)),
                    ("try_from", Some(operand), Some(_)) => {
                        let (kind, result, sample) = self.conversion(operand, &|x| quote!(#function(#x)), span)?;
                        *call = parse_quote!(__vdsl::numeric::Converted::like(#result, #sample));
                        kind
                    }
                    _ => return Ok(None),
                }
            }
        }))
    }

    pub(super) fn integer_into(&mut self, call: &mut ExprMethodCall) -> Result<Kind> {
        let name = &call.method;
        let (kind, result, sample) = self.conversion(&mut call.receiver, &|x| quote!(#x.#name()), name.span())?;
        *call = parse_quote!(#result.like(#sample));
        Ok(kind)
    }

    /// A conversion between integers that may fail. For the scalar form, it also gives the result and a value of the new
    /// type. The imports make a trait of the user's with such a method ambiguous.
    fn conversion(
        &mut self,
        operand: &mut Expr,
        convert: &dyn Fn(TokenStream) -> TokenStream,
        span: Span,
    ) -> Result<(Kind, TokenStream, Expr)> {
        let mut sample: Expr = parse_quote_spanned!(span=> __vdsl::numeric::sample());
        let operands = [self.expr(operand)?, self.node(&mut sample, &mut |_, _| Ok(Kind::Constant(None)))?];
        let conversion = convert(quote_spanned!(span=> __vdsl::numeric::integer(#operand)));
        let imports = quote!(
            use ::core::convert::{TryFrom as _, TryInto as _};
        );
        let kind = self.model("a.__try_like(b)", operands.map(Operand::Value).into(), span)?;
        Ok((kind, quote!(__vdsl::numeric::Converted({ #imports #conversion })), sample))
    }
}
