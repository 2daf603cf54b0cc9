//! std's numeric functions that are no methods of one lane type: `cmp::min`, `size_of`, `try_from` and their kin.

use super::Resolver;
use crate::lanes::ir::tree::{Kind, Method};
use crate::lanes::ir::types::Ty;
use crate::lanes::operations::Operation;
use crate::lanes::resolve::library::{Operand, without_generics};
use crate::syntax::unwrapped;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Result, parse_quote, parse_quote_spanned};

const REVERSED: &str =
    "match a as i8 { 0 => a, 1 => ::core::cmp::Ordering::Less, _ => ::core::cmp::Ordering::Greater }";

fn is_ordering(expr: &Expr) -> bool {
    let Expr::MethodCall(call) = unwrapped(expr) else { return false };
    match call.method.to_string().as_str() {
        "cmp" | "total_cmp" | "partial_cmp" | "then_with" => true,
        "reverse" | "then" | "unwrap" | "unwrap_or" | "expect" => is_ordering(&call.receiver),
        _ => false,
    }
}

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

    /// The methods of `Ordering` whose names other types have too, where the receiver shows that it is one.
    pub(in crate::lanes::resolve) fn ordering_method(&mut self, expr: &mut Expr) -> Result<Option<Kind>> {
        let Expr::MethodCall(call) = expr else { return Ok(None) };
        let span = call.method.span();
        let model = match (call.method.to_string().as_str(), call.args.len()) {
            ("reverse", 0) => REVERSED,
            ("then", 1) => "if a as i8 == 0 { b } else { a }",
            ("then_with", 1) => "if a as i8 == 0 { b() } else { a }",
            _ => return Ok(None),
        };
        if call.method != "then_with" && !is_ordering(&call.receiver) {
            return Ok(None);
        }
        let (mut operands, receiver) = (vec![Operand::Value(self.expr(&mut call.receiver)?)], &call.receiver);
        *call.receiver = parse_quote_spanned!(span=> __vdsl::plain::typed::<::core::cmp::Ordering>(#receiver));
        for argument in &mut call.args {
            let is_function = call.method == "then_with";
            operands.push(if is_function {
                Operand::Function(self.function(argument, 0)?)
            } else {
                Operand::Value(self.expr(argument)?)
            });
        }
        self.model(model, operands, span).map(Some)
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
