//! What a lane loop has of the standard library beyond numbers.
//!
//! The scalar form makes the call as it is written, beside a proof that it is std's. Lanes run its *model*, which is
//! the same operation in the constructs that the tree has.

use super::Resolver;
use super::closures::{Function, variant_name};
use crate::lanes::chains::{self, own_call, quiet};
use crate::lanes::ir::Site;
use crate::lanes::ir::tree::{Constructor, Kind, Library, Statement};
use crate::syntax::{integer_literal, refuse, unwrapped};
use crate::tokens::refilled;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, ExprCall, Result};

/// What a model's names `a`, `b` and `c` stand for.
pub enum Operand {
    Value(Site),
    Function(Function),
}

pub fn unit() -> Kind {
    Kind::Group(Constructor::Tuple, Vec::new(), None)
}

/// A function's path, for a proof that gives it types of its own.
pub fn without_generics(function: &Expr) -> Expr {
    let mut function = unwrapped(function).clone();
    if let Expr::Path(path) = &mut function {
        path.path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    }
    function
}

fn moved(tokens: TokenStream, span: Span) -> TokenStream {
    let move_one = |mut token: TokenTree| {
        token.set_span(span);
        if let TokenTree::Group(group) = &token { refilled(group, moved(group.stream(), span)) } else { token }
    };
    tokens.into_iter().map(move_one).collect()
}

impl Resolver<'_> {
    /// `None` for an expression that is not the library's, a closure's or a chain's.
    pub(super) fn library(&mut self, expr: &mut Expr) -> Result<Option<Kind>> {
        if let Some(code) = chains::inner(expr, self.frames.len() + 1)? {
            let mut block: Block = syn::parse2(quote!({ #code }))?;
            self.proofs.extend(super::desugar::desugar(&mut block)?);
            let inner = self.block(&mut block, None)?;
            *expr = chains::in_place_of(expr, block);
            return Ok(Some(Kind::Block(None, vec![Statement::Expr(inner, true)])));
        }
        if let Some(kind) = self.narrowed(expr)?.map_or_else(|| self.ordering_method(expr), |kind| Ok(Some(kind)))? {
            return Ok(Some(kind));
        }
        super::slices::spell_out_conversions(expr);
        let (own, is_serial) = (own_call(expr).map(|(name, _)| name), super::exits::is_serial(expr));
        let is_own = |path: &syn::Path| path.segments.first().is_some_and(|first| first.ident == "__vdsl");
        Ok(Some(match (&mut *expr, own) {
            (Expr::Macro(call), _) if is_own(&call.mac.path) => unit(),
            (Expr::Call(call), _) if is_serial => {
                self.prove_same(quote!(__vdsl::chains::serial), &call.func);
                unit()
            }
            (Expr::Call(call), Some(name)) => self.own_call(&name, call)?,
            (Expr::Call(call), _) => match (self.closure_named(&call.func), &*call.func) {
                (Some(position), _) => self.call_closure(position, call)?,
                (_, Expr::Path(path)) if path.path.get_ident().is_some_and(|name| self.is_variable(name)) => {
                    return refuse(path, UNSEEN);
                }
                _ => return self.function_of_std(expr),
            },
            (Expr::MethodCall(call), _) => match self.slice_method(call)? {
                None => return self.option_method(expr, false),
                Some(kind) => kind,
            },
            (Expr::Try(_), _) => self.question_mark(expr)?,
            (Expr::Closure(_), _) => {
                return refuse(expr, "a lane loop can give a closure to an adaptor, or name it in `let f = |..| ..;`");
            }
            (Expr::Path(_), _) => match self.closure_named(expr) {
                Some(_) => {
                    return refuse(
                        expr,
                        "a lane loop can only call a closure; to pass an operation on, use a trait marked `#[vkernel(elemental)]`",
                    );
                }
                None => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }

    /// Has rustc prove that two paths name one function.
    pub(super) fn prove_same(&mut self, standard: TokenStream, named: &dyn ToTokens) {
        let proof = quote_spanned!(named.span()=> __vdsl::proofs::same_item(#standard, #named));
        self.proofs.push(quote!(let _ = #proof;));
    }

    /// A call that a rewrite or a model makes.
    fn own_call(&mut self, name: &str, call: &mut ExprCall) -> Result<Kind> {
        let span = call.func.span();
        Ok(match name {
            "apply1" | "apply2" => self.apply(call)?,
            "attempt" | "attempt_in_body" => self.attempt(call, name != "attempt")?,
            "identity" => Kind::Constant(None),
            "outcome" => self.outcome(&mut call.args[0])?,
            "success" => self.model("Present(())", Vec::new(), span)?,
            "each" => {
                let (value, unseen) = (self.expr(&mut call.args[0])?, self.expr(&mut call.args[2])?);
                let whole = call.args.get_mut(3).map_or(Ok(unseen), |whole| self.expr(whole))?;
                let Function { inputs, body, .. } = self.function(&mut call.args[1], 1)?;
                Kind::Library(Library::Each { value, element: inputs[0], body, whole, unseen })
            }
            "repeated_as" => {
                let (element, like) = (self.expr(&mut call.args[0])?, integer_literal(&call.args[1]).unwrap_or(0));
                Kind::Library(Library::TypedAs(
                    self.synthetic(Kind::Repeat(element, None), &call.func),
                    Site(like as usize),
                ))
            }
            "repeated" => Kind::Repeat(self.expr(&mut call.args[0])?, None),
            "number" | "element" => Kind::Library(Library::Referent(self.expr(&mut call.args[0])?)),
            _ => {
                let operands = call.args.iter_mut().map(|operand| self.expr(operand)).collect::<Result<Vec<_>>>()?;
                match (name, &operands[..]) {
                    ("equal", &[a, b]) => Kind::Library(Library::Equal(a, b)),
                    ("to_array", _) => {
                        self.model(super::slices::TO_ARRAY, operands.into_iter().map(Operand::Value).collect(), span)?
                    }
                    ("item_at", _) => self.model("&a[b]", operands.into_iter().map(Operand::Value).collect(), span)?,
                    _ => return refuse(call, "a lane loop cannot keep this iterator; end the chain where it starts"),
                }
            }
        })
    }

    /// A result of `try_for_each`'s closure that is not evidently a failure.
    fn outcome(&mut self, result: &mut Expr) -> Result<Kind> {
        let success = match variant_name(result).as_deref() {
            Some("Ok") => Some(quote!(result::Result::<(), ()>::Ok)),
            Some("Some") => Some(quote!(option::Option::<()>::Some)),
            Some("Continue") => Some(quote!(ops::ControlFlow::<()>::Continue)),
            _ => None,
        };
        if let (Some(success), Expr::Call(call)) = (success, unwrapped(result))
            && call.args.to_token_stream().to_string() == "()"
        {
            self.prove_same(quote!(::core::#success), &without_generics(&call.func));
            return Ok(unit());
        }
        let (span, result) = (result.span(), self.tried(result)?);
        self.model("match a { Present(_) => {} _ => panic!() }", vec![Operand::Value(result)], span)
    }

    /// A closure that a method is given. A function's name becomes one, with this many parameters.
    pub(super) fn function(&mut self, function: &mut Expr, parameters: usize) -> Result<Function> {
        let mut closure = match unwrapped(function) {
            Expr::Closure(closure) => closure.clone(),
            other => {
                let name = (parameters > 0).then(|| Ident::new("__value", quiet(other.span())));
                let call = chains::apply(other, &Vec::from_iter(name.iter().map(|name| name as &dyn ToTokens)))?;
                syn::parse2(quote!(|#name| #call))?
            }
        };
        let resolved = self.closure(&mut closure, None)?;
        *function = Expr::Closure(closure);
        Ok(resolved)
    }

    /// Evaluates the operands, and then the model. Its errors point at `span`.
    pub(super) fn model(&mut self, text: &str, operands: Vec<Operand>, span: Span) -> Result<Kind> {
        let (names, span, mut variables, mut values) =
            (std::mem::take(&mut self.names), quiet(span), Vec::new(), Vec::new());
        for (name, operand) in ["a", "b", "c"].into_iter().zip(operands) {
            match operand {
                Operand::Function(function) => self.name_closure(&Ident::new(name, span), function),
                Operand::Value(value) => {
                    variables.push(self.declare(&Ident::new(name, span)));
                    values.push(value);
                }
            }
        }
        let (at, proofs) = (Ident::new("model", span), self.proofs.len());
        let text = text.replace("Present", "__vdsl::Present").replace("Absent", "__vdsl::Absent");
        let (first, model) = (self.bind_all(&variables, values, &at), syn::parse2(moved(text.parse()?, span))?);
        // As a child, it shows what it assigns. The template has no place for it.
        let inlined = self.closures.inlined;
        let model = self.expr(&mut { model })?;
        // Its calls are mostly alternatives.
        self.closures.inlined = inlined;
        self.proofs.truncate(proofs);
        self.names = names;
        Ok(Kind::Block(None, vec![first, Statement::Expr(model, true)]))
    }
}

const UNSEEN: &str = "a lane loop cannot see this function, which might have side effects; write the closure in the kernel \
    as `let f = |..| ..;`, or take a type with a trait marked `#[vkernel(elemental)]` and call its method";
