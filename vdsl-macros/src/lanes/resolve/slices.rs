//! The models of the methods of slices and arrays, and of `mem::swap` and its kin.

use super::Resolver;
use super::closures::variant_name;
use super::exits::path_of;
use super::library::{Operand, without_generics};
use crate::lanes::chains::quiet;
use crate::lanes::ir::place::referent;
use crate::lanes::ir::tree::{Bounds, Kind, Library};
use crate::syntax::{refuse, unwrapped};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Local, Pat, Result, Type, parse_quote};

/// Each method's name, number of arguments, whether it changes the slice, and model.
const METHODS: &[(&str, usize, bool, &str)] = &[
    ("get", 1, false, "if b < a.len() { Some(&a[b]) } else { None }"),
    ("first", 0, false, "if a.len() != 0usize { Some(&a[0usize]) } else { None }"),
    ("last", 0, false, "if a.len() != 0usize { Some(&a[a.len() - 1usize]) } else { None }"),
    ("contains", 1, false, "{ let mut has = false; for x in a.iter() { has |= __vdsl::chains::equal(x, b); } has }"),
    ("fill", 1, true, "for x in a.iter_mut() { *x = b; }"),
    ("swap", 2, true, "(a[b], a[c]) = (a[c], a[b])"),
    (
        "reverse",
        0,
        true,
        "for (j, _) in a.chunks_exact(2usize).enumerate() { let k = a.len() - 1usize - j; (a[j], a[k]) = (a[k], a[j]); }",
    ),
    (
        "copy_from_slice",
        1,
        true,
        "{ if a.len() != b.len() { panic!() } for (k, x) in a.iter_mut().enumerate() { *x = b[k]; } }",
    ),
];

/// From a slice, and an array of the wanted type.
pub const TO_ARRAY: &str = "{ \
    let fits = a.len() == b.len(); \
    let t = __vdsl::chains::each(a, |x| x, { let mut t = b; if fits { for k in 0usize..t.len() { t[k] = a[k]; } } t }); \
    if fits { Ok(t) } else { Err(()) } \
}";

/// In `x.try_into().unwrap()`, whose value is known to be an array, shows that `x` is a slice.
fn expect_array(value: &mut Expr) {
    match value {
        Expr::MethodCall(ExprMethodCall { receiver, method, .. }) if method == "try_into" => {
            **receiver = parse_quote!((#receiver)[..])
        }
        Expr::MethodCall(call) if ["unwrap", "expect", "ok", "map_err"].iter().any(|name| call.method == name) => {
            expect_array(&mut call.receiver)
        }
        Expr::Try(attempt) => expect_array(&mut attempt.expr),
        _ => {}
    }
}

pub fn expect_array_for(local: &mut Local) {
    let is_array = match &local.pat {
        Pat::Type(typed) => matches!(referent(&typed.ty), Type::Array(_)),
        other => matches!(other, Pat::Slice(_)),
    };
    local.init.iter_mut().filter(|_| is_array).for_each(|init| expect_array(&mut init.expr));
}

/// Rewrites the conversion of a slice to an array, so that the array's length has a place in the scalar form.
pub fn spell_out_conversions(expr: &mut Expr) {
    let takes_bytes = variant_name(expr).is_some_and(|name| name.starts_with("from_") && name.ends_with("_bytes"));
    let (slice, array) = match expr {
        Expr::Call(call) if takes_bytes => return call.args.iter_mut().for_each(expect_array),
        Expr::Call(call) => match (&*call.func, call.args.first()) {
            (Expr::Path(syn::ExprPath { qself: Some(owner), path, .. }), Some(slice))
                if matches!(referent(&owner.ty), Type::Array(_))
                    && path.segments.iter().all(|name| name.ident == "try_from") =>
            {
                (quote!(&(#slice)[..]), (*owner.ty).clone())
            }
            _ => return,
        },
        Expr::MethodCall(call) if call.method == "try_into" => match unwrapped(&call.receiver) {
            slice @ Expr::Index(index) if matches!(unwrapped(&index.index), Expr::Range(_)) => {
                (quote!(&#slice), parse_quote!(_))
            }
            _ => return,
        },
        _ => return,
    };
    let like = quote!(__vdsl::chains::repeated(__vdsl::chains::identity::<__vdsl::fold::Or, _>()));
    *expr = syn::parse_quote_spanned!(quiet(expr.span())=> __vdsl::chains::to_array::<#array, _, _>(#slice, #like));
}

impl Resolver<'_> {
    pub(super) fn slice_method(&mut self, call: &mut ExprMethodCall) -> Result<Option<Kind>> {
        let name = call.method.clone();
        if self.evidence(&call.receiver).is_no_slice() {
            return Ok(None);
        }
        if name == "write" && call.args.len() == 1 {
            let (slot, value) = (self.expr(&mut call.receiver)?, self.expr(&mut call.args[0])?);
            self.note_assigned(slot);
            let receiver = &call.receiver;
            *call.receiver =
                syn::parse_quote_spanned!(quiet(name.span())=> __vdsl::chains::slot(#receiver.__vdsl_reborrow()));
            let value = self.synthetic(Kind::Library(Library::Initialised(value)), &name);
            return Ok(Some(Kind::Library(Library::Write(slot, value))));
        }
        if let Some(kind) = self.extension(call)? {
            return Ok(Some(kind));
        }
        if name == "sort" || name.to_string().starts_with("sort_") {
            let message = "lanes cannot each sort; order a few values with `min` and `max`, or sort after the loop";
            return refuse(name, message);
        }
        let Some(&(.., changes, model)) = METHODS.iter().find(|method| name == method.0 && call.args.len() == method.1)
        else {
            return Ok(None);
        };
        if matches!(unwrapped(&call.receiver), Expr::Range(_)) {
            return Ok(None);
        }
        let slice = self.node(&mut call.receiver, &mut |r, slice| Ok(Kind::Iterated(r.expr(slice)?, name.clone())))?;
        if changes {
            self.note_assigned(slice);
        }
        let mut operands = vec![Operand::Value(self.synthetic(Kind::Borrow(slice), &name))];
        if let Some(Bounds { start, end, inclusive }) =
            call.args.first_mut().filter(|_| name == "get").map_or(Ok(None), |index| self.range(index))?
        {
            // An inclusive end that is the greatest number wraps to 0, so it is tested by itself.
            let (first, last) =
                (start.map_or("0usize", |_| "b"), end.map_or("a.len()", |_| if start.is_some() { "c" } else { "b" }));
            let (below, past) = if inclusive { ("<", "+ 1usize") } else { ("<=", "") };
            operands.extend(start.into_iter().chain(end).map(Operand::Value));
            let model = format!(
                "if {last} {below} a.len() && {first} <= {last} {past} {{ Some(&a[{first}..{last} {past}]) }} else {{ None }}"
            );
            return self.model(&model, operands, name.span()).map(Some);
        }
        for argument in &mut call.args {
            operands.push(Operand::Value(self.expr(argument)?));
        }
        self.model(model, operands, name.span()).map(Some)
    }

    /// `extend_from_slice` of an array or of its start, and `extend` of a list, as pushes.
    fn extension(&mut self, call: &mut ExprMethodCall) -> Result<Option<Kind>> {
        let (name, count) = (call.method.clone(), call.args.len());
        let Some(items) = call.args.first_mut().filter(|items| {
            count == 1 && (name == "extend_from_slice" || name == "extend" && matches!(items, Expr::Array(_)))
        }) else {
            return Ok(None);
        };
        let vec = self.expr(&mut call.receiver)?;
        self.note_assigned(vec);
        let (vec, items) = (self.synthetic(Kind::Borrow(vec), &name), self.expr(items)?);
        let start_of = |site| match self.kind_at(site) {
            &Kind::Slice(array, Bounds { start: None, end: Some(len), inclusive: false }) => Some((array, len)),
            _ => None,
        };
        let (model, operands) =
            match if let &Kind::Borrow(slice) = self.kind_at(items) { start_of(slice) } else { None } {
                Some((array, len)) => (
                    "{ if c > b.len() { panic!() } for (k, x) in b.iter().enumerate() { if k < c { a.push(*x); } } }",
                    vec![vec, self.synthetic(Kind::Borrow(array), &name), len],
                ),
                None => ("for x in b.iter() { a.push(*x); }", vec![vec, items]),
            };
        self.model(model, operands.into_iter().map(Operand::Value).collect(), name.span()).map(Some)
    }

    pub(super) fn function_of_std(&mut self, expr: &mut Expr) -> Result<Option<Kind>> {
        let path = path_of(expr).unwrap_or_default();
        let Expr::Call(call) = expr else { return Ok(None) };
        let (standard, model) = match (path.trim_start_matches("std::").trim_start_matches("core::"), call.args.len()) {
            ("mem::swap", 2) => (quote!(mem::swap::<()>), "(*a, *b) = (*b, *a)"),
            ("mem::replace", 2) => (quote!(mem::replace::<()>), "{ let old = *a; *a = b; old }"),
            ("MaybeUninit::new" | "mem::MaybeUninit::new", 1) => {
                self.prove_same(quote!(::core::mem::MaybeUninit::<()>::new), &without_generics(&call.func));
                return Ok(Some(Kind::Library(Library::Initialised(self.expr(&mut call.args[0])?))));
            }
            ("array::from_fn" | "from_fn", 1) => return self.array_from_fn(expr).map(Some),
            _ => return Ok(None),
        };
        self.prove_same(quote!(::core::#standard), &call.func);
        let operands =
            call.args.iter_mut().map(|argument| self.expr(argument).map(Operand::Value)).collect::<Result<_>>()?;
        self.model(model, operands, call.func.span()).map(Some)
    }

    /// Only the scalar form knows the length, so the array starts as copies of its first element, with the call's type.
    fn array_from_fn(&mut self, expr: &mut Expr) -> Result<Kind> {
        let (span, mut function) = (expr.span(), None);
        let copies = self.node(expr, &mut |r, expr| {
            let Expr::Call(call) = expr else { return Ok(Kind::Syntax) };
            r.prove_same(
                quote!(::core::array::from_fn::<(), 0, fn(::core::primitive::usize)>),
                &without_generics(&call.func),
            );
            let element = function.insert(r.function(&mut call.args[0], 1)?).clone();
            let first = r.model("a(0usize)", vec![Operand::Function(element)], span)?;
            Ok(Kind::Repeat(r.synthetic(first, &call.func), None))
        })?;
        let operands = [Operand::Value(copies)].into_iter().chain(function.map(Operand::Function)).collect();
        self.model("{ let mut t = a; for k in 0usize..t.len() { if k != 0usize { t[k] = b(k); } } t }", operands, span)
    }
}
