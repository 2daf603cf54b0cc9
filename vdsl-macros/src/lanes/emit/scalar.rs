//! The scalar form: the user's code, with the operations whose meaning a lane loop changes replaced by calls, and with
//! the witnesses tied to their expressions.

use super::witnesses::is_of_a_place;
use super::{hidden, never_run};
use crate::lanes::ir::place::RootKind;
use crate::lanes::ir::tree::{Bounds, Constructor, Kind, Method, Term, Tree};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Program, Site};
use crate::lanes::operations::{Operation, Receiver, Scalar};
use crate::syntax::{primitive_name, push_new};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;

pub struct ScalarForm<'a> {
    tree: &'a Tree,
    p: &'a Program,
    anchors: HashMap<Site, Vec<Ty>>,
    receivers: HashMap<Site, Vec<Ty>>,
    /// What goes before code that leaves the loop.
    flush: TokenStream,
    /// Whether the value being made is pushed, and so not dropped.
    is_pushed: bool,
    /// Whether the steps leave it little but the iteration that ends the loop.
    is_search: bool,
}

/// Keeps rustc from calling what follows unreachable, should the call never return.
pub(super) fn as_returning(call: TokenStream) -> TokenStream {
    quote!(if false { __vdsl::proofs::any() } else { #call })
}

fn plain(name: &str, span: Span, arguments: &[TokenStream]) -> TokenStream {
    let name = Ident::new(name, span);
    quote_spanned!(span=> __vdsl::plain::#name(#(#arguments),*))
}

/// The runtime's function for an operator that wraps.
fn wrapping_name(op: Binary) -> Option<String> {
    matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl | Binary::Shr)
        .then(|| format!("{op:?}").to_lowercase())
}

/// A closure that calls a method beside a trait of its own. See the runtime's `Probed`.
fn probe(method: &Ident, receiver: TokenStream, operands: usize, implementors: TokenStream) -> TokenStream {
    let (own, value) = (Ident::new(&method.to_string(), Span::call_site()), hidden("receiver", 0));
    // The index of `get` is generic.
    let (ty, given) = if method == "get" {
        (quote!(::core::primitive::usize), quote!(0usize))
    } else {
        (quote!(()), quote!(__vdsl::proofs::any()))
    };
    let (parameters, arguments) = (vec![quote!(_: #ty); operands], vec![given; operands]);
    let sized = (receiver.to_string() == "self").then(|| quote!(: ::core::marker::Sized));
    quote!(|#value| {
        trait __Probe #sized {
            fn #own(#receiver #(, #parameters)*) -> __vdsl::proofs::Probed { __vdsl::proofs::Probed }
        }
        impl<__T: #implementors> __Probe for __T {}
        #value.#method(#(#arguments),*)
    })
}

/// The probe for a method that has to be a primitive's own.
pub fn primitive_probe(operation: &Operation, name: &Ident, operands: usize) -> TokenStream {
    let is_of_ord = ["min", "max", "clamp"].contains(&operation.name);
    // On a reference, `cmp` is the first that is found, and a probe would be ambiguous beside it.
    let is_order = operation.borrows() && operation.receiver != Receiver::Byte;
    let implementors = if is_order { quote!(__vdsl::Lane) } else { quote!(__vdsl::proofs::Receiver<#is_of_ord>) };
    probe(name, quote!(self), operands, implementors)
}

/// An operator that wraps if its operands turn out to be numbers.
fn overloaded(name: &str, span: Span, a: TokenStream, b: TokenStream) -> TokenStream {
    let method = Ident::new(&format!("__vdsl_{name}"), span);
    quote_spanned!(span=> __vdsl::operands(#a, #b).#method())
}

/// A reference to the receiver of a method that has to be a slice's own.
pub fn slice_method(receiver: &TokenStream, method: &Ident) -> TokenStream {
    let (name, span) = (method.to_string(), method.span());
    let (borrow, own) = if name.ends_with("mut") || ["swap", "reverse", "fill", "copy_from_slice"].contains(&&*name) {
        (quote_spanned!(span=> __vdsl_reborrow), quote!(&mut self))
    } else {
        (quote_spanned!(span=> __vdsl_borrow), quote!(&self))
    };
    let sized =
        ["chunks_exact", "chunks_exact_mut", "windows", "swap", "swap", "fill", "copy_from_slice", "contains", "get"];
    let operands = sized.iter().filter(|own| **own == name).count();
    let by_value = probe(method, quote!(self), operands, quote!(__vdsl::proofs::CopiedArray));
    let probe = probe(method, own, operands, quote!(?::core::marker::Sized));
    quote_spanned!(span=> __vdsl::proofs::probed(__vdsl::proofs::slice_method(#receiver.#borrow(), #probe), #by_value))
}

impl<'a> ScalarForm<'a> {
    /// Without `witnesses`, the code needs nothing from the prelude.
    pub fn of(tree: &'a Tree, p: &'a Program, witnesses: bool, flush: TokenStream) -> TokenStream {
        let (mut anchors, mut receivers) = (HashMap::<_, Vec<Ty>>::new(), HashMap::<_, Vec<Ty>>::new());
        for (ty, anchor) in p.types.inferred().filter(|_| witnesses) {
            match anchor {
                Anchor::Expr(site) => anchors.entry(site).or_default().push(ty),
                Anchor::Receiver(site) => receivers.entry(site).or_default().push(ty),
                _ => {}
            }
        }
        for &(site, ty) in p.types.constructed.iter().filter(|_| witnesses) {
            if !p.types.is_lane(ty) && is_of_a_place(p.types.anchor(ty)) {
                push_new(anchors.entry(site).or_default(), p.types.root(ty));
            }
        }
        Self { tree, p, anchors, receivers, flush, is_pushed: false, is_search: p.usage().is_search }.code(tree.body)
    }

    fn code(&mut self, site: Site) -> TokenStream {
        let (tree, was_pushed) = (self.tree, self.is_pushed);
        self.is_pushed =
            matches!(tree[site].kind, Kind::Push(..)) || was_pushed && !matches!(tree[site].kind, Kind::Block(..));
        let moved = if self.is_place(site) { None } else { self.receivers.remove(&site) };
        let tied: Vec<Ty> = self.anchors.remove(&site).into_iter().chain(moved).flatten().collect();
        let mut code = match tree[site].kind {
            // An argument needs no parentheses, and rustc would warn of them.
            Kind::Paren(_) if !tied.is_empty() => self.code(tree.unwrapped(site)),
            _ => self.rewritten(site).unwrap_or_else(|| self.filled(site)),
        };
        self.is_pushed = was_pushed;
        if matches!(tree[site].kind, Kind::Call(..)) && !tied.is_empty() {
            code = as_returning(code);
        }
        for ty in tied {
            // `sees` also takes a reference, and gives it back.
            let (span, witness) = (tree.start(site), hidden("t", ty.0));
            let tie = Ident::new(if self.p.types.is_lane(ty) { "sees" } else { "is" }, span);
            code = quote_spanned!(span=> __vdsl::Type::#tie(#witness, #code));
        }
        code
    }

    fn filled(&mut self, site: Site) -> TokenStream {
        self.tree[site].filled(&mut |child| self.code(child))
    }

    fn rewritten(&mut self, site: Site) -> Option<TokenStream> {
        let (tree, flush) = (self.tree, &self.flush);
        Some(match &tree[site].kind {
            Kind::Exit { statements, .. } if !flush.is_empty() => {
                let code = &tree[site].template;
                if *statements { quote!(#flush #code) } else { quote!({ #flush #code }) }
            }
            &Kind::Binary(op, a, b, span) if self.p.overloaded.contains(&site) => {
                overloaded(&wrapping_name(op)?, span, self.code(tree.unwrapped(a)), self.code(tree.unwrapped(b)))
            }
            &Kind::Neg(operand, span) if self.p.overloaded.contains(&site) => {
                overloaded("neg", span, self.code(tree.unwrapped(operand)), quote!(0u8))
            }
            Kind::Method(method) if self.p.overloaded.contains(&site) => self.overloaded_method(method),
            Kind::Marked(_, _, operands) => {
                let call = self.filled(site);
                self.with_receiver_tied(operands[0], call)
            }
            Kind::Binary(op, a, b, span) => {
                plain(&wrapping_name(*op)?, *span, &[self.value(*a, None), self.value(*b, None)])
            }
            Kind::Or(..) | Kind::And(..) if self.is_search && self.is_simple_test(site) => {
                plain("unbranched", tree.start(site), &[self.eager(site)])
            }
            Kind::Neg(operand, span) => plain("neg", *span, &[self.value(*operand, None)]),
            Kind::Update { target, terms, span, compound } => self.update(site, *target, terms, *span, *compound)?,
            Kind::Method(method) if !method.operation.constructs() => self.method(method),
            Kind::Contains(Bounds { start, end, inclusive }, item) => {
                let (start, end) = (start.map(|start| self.code(start)), end.map(|end| self.code(end)));
                let (dots, item) = (if *inclusive { quote!(..=) } else { quote!(..) }, self.code(*item));
                let method = Ident::new("contains", tree.start(site));
                let probe = probe(&method, quote!(self), 1, quote!(::core::marker::Sized));
                quote!(__vdsl::proofs::probed(#start #dots #end, #probe).#method(#item))
            }
            Kind::Iterated(receiver, method) => slice_method(&self.code(*receiver), method),
            Kind::Cast(_, ty) if primitive_name(ty).is_none_or(|name| name == "f32" || Ty::named(&name).is_none()) => {
                let cast = self.filled(site);
                quote_spanned!(tree.start(site)=> __vdsl::exactly(#cast))
            }
            Kind::Group(Constructor::Named(path, _), ..) => {
                let (mut code, built) = (self.filled(site), hidden("built", 0));
                // A function that is only named like a constructor is no pattern.
                if matches!(tree[site].template.clone().into_iter().last(), Some(TokenTree::Group(fields)) if fields.delimiter() == Delimiter::Parenthesis)
                {
                    code = quote!(match #code { #built => { if let #path(..) = #built {} #built } });
                }
                if self.is_pushed { code } else { plain("built", tree.start(site), &[code]) }
            }
            Kind::Outer(root) if root.kind == RootKind::Variant && !self.is_pushed => {
                plain("built", tree.start(site), &[self.filled(site)])
            }
            _ => return None,
        })
    }

    /// Whether a condition only compares variables and literals, so that evaluating all of it does no harm.
    fn is_simple_test(&self, site: Site) -> bool {
        let is_simple = |mut site: Site| loop {
            match self.tree[self.tree.unwrapped(site)].kind {
                Kind::Deref(inner) if matches!(self.tree[inner].kind, Kind::Local(_)) => site = inner,
                ref kind => break matches!(kind, Kind::Local(_) | Kind::Outer(_) | Kind::Literal(..)),
            }
        };
        match self.tree[self.tree.unwrapped(site)].kind {
            Kind::And(a, b) | Kind::Or(a, b) => self.is_simple_test(a) && self.is_simple_test(b),
            Kind::Compare(_, a, b, ..) => {
                is_simple(a) && is_simple(b) && !self.p.overloaded.contains(&self.tree.unwrapped(site))
            }
            _ => false,
        }
    }

    /// Such a condition without its branches, which would each be mispredicted.
    fn eager(&mut self, site: Site) -> TokenStream {
        let site = self.tree.unwrapped(site);
        let (a, b, operator) = match self.tree[site].kind {
            Kind::And(a, b) => (a, b, quote!(&)),
            Kind::Or(a, b) => (a, b, quote!(|)),
            _ => return self.code(site),
        };
        let (a, b) = (self.eager(a), self.eager(b));
        quote!((#a) #operator (#b))
    }

    /// Whether an expression names something that a call around it would move.
    fn is_place(&self, site: Site) -> bool {
        match self.tree[self.tree.unwrapped(site)].kind {
            Kind::Field(owner, _) => self.is_place(owner),
            ref kind => {
                matches!(kind, Kind::Local(_) | Kind::Outer(_) | Kind::Index(..) | Kind::Slice(..) | Kind::Deref(_))
            }
        }
    }

    fn has_address(&self, site: Site) -> bool {
        match self.tree[self.tree.unwrapped(site)].kind {
            Kind::Field(owner, _) => self.has_address(owner),
            Kind::Outer(ref root) => root.kind == RootKind::Variable && !root.name.starts_with("b\""),
            _ => true,
        }
    }

    /// A call, after a copy of its receiver that never runs, if that is a place.
    fn with_receiver_tied(&mut self, receiver: Site, call: TokenStream) -> TokenStream {
        let Some(types) = self.receivers.remove(&receiver) else { return call };
        let (place, raw) = (self.tree.source(receiver), self.has_address(receiver).then(|| quote!(raw const)));
        let witnesses = types.iter().map(|ty| hidden("t", ty.0));
        let ties =
            never_run(witnesses.map(|witness| quote!(#witness.is_like(__vdsl::Type::of(&#raw #place));)).collect());
        quote!(({ #ties #call }))
    }

    /// A method that is replaced only if it turns out to be a primitive's.
    fn overloaded_method(&mut self, Method { operation, name, owner, operands }: &Method) -> TokenStream {
        let (span, mut receiver) = (name.span(), self.code(operands[0]));
        let arguments: Vec<_> = operands[1..].iter().map(|&operand| self.code(self.tree.unwrapped(operand))).collect();
        if let Some((owner, _)) = owner {
            if operation.borrows() {
                return self.with_receiver_tied(
                    operands[0],
                    quote_spanned!(span=> <#owner>::#name(#receiver #(, #arguments)*)),
                );
            }
            receiver = quote_spanned!(span=> __vdsl::plain::typed::<#owner>(#receiver));
        }
        if operation.scalar != Scalar::Std {
            let copy = self.is_in_field(operands[0]).then(|| quote!(.__vdsl_take()));
            receiver = quote_spanned!(Span::mixed_site().located_at(span)=> (*__vdsl::receiver(&#receiver #copy).__vdsl_view()));
        }
        self.with_receiver_tied(operands[0], quote!(#receiver.#name(#(#arguments),*)))
    }

    /// Whether a place lies in a field, which may not be aligned.
    fn is_in_field(&self, site: Site) -> bool {
        match self.tree[self.tree.unwrapped(site)].kind {
            Kind::Index(array, _) => self.is_in_field(array),
            ref kind => matches!(kind, Kind::Field(..)),
        }
    }

    /// Whether evaluating an expression twice changes nothing.
    fn is_pure(&self, site: Site) -> bool {
        let node = &self.tree[site];
        !matches!(
            node.kind,
            Kind::Block(..)
                | Kind::Match(..)
                | Kind::Assign(..)
                | Kind::Update { .. }
                | Kind::Push(..)
                | Kind::Exit { .. }
        ) && node.children.iter().all(|&child| self.is_pure(child))
    }

    /// An operand as a value, since Rust's operators also take references. A method's receiver has a `probe`.
    fn value(&mut self, site: Site, probe: Option<TokenStream>) -> TokenStream {
        // An argument needs no parentheses, and rustc would warn of them.
        let site = self.tree.unwrapped(site);
        let (code, span) = (self.code(site), self.tree.start(site));
        let is_computed = matches!(
            self.tree[site].kind,
            Kind::Literal(..)
                | Kind::Constant(_)
                | Kind::Default(_)
                | Kind::Cast(..)
                | Kind::Binary(..)
                | Kind::Compare(..)
                | Kind::And(..)
                | Kind::Or(..)
                | Kind::Not(_)
                | Kind::Neg(..)
                | Kind::Call(..)
                | Kind::Method(_)
                | Kind::Convert(..)
                | Kind::Length(..)
                | Kind::Contains(..)
        );
        // By reference, because a `&mut` operand would be moved.
        let reference = match (is_computed, &probe) {
            (true, None) => return code,
            (true, Some(_)) => quote_spanned!(span=> &__vdsl::plain::typed(#code)),
            _ if self.is_in_field(site) => quote_spanned!(span=> &#code.__vdsl_take()),
            _ => quote_spanned!(span=> &#code),
        };
        let value = probe.map_or_else(
            || plain("value", span, std::slice::from_ref(&reference)),
            |probe| plain("receiver", span, &[reference.clone(), probe]),
        );
        quote_spanned!(span=> #value.0)
    }

    fn method(&mut self, Method { operation, name, owner, operands }: &Method) -> TokenStream {
        let (span, borrows) = (name.span(), operation.borrows());
        let mut arguments: Vec<TokenStream> =
            operands[1..].iter().map(|&operand| self.code(self.tree.unwrapped(operand))).collect();
        let receiver = match owner {
            Some((owner, _)) if borrows => {
                let bytes = self.code(operands[0]);
                return quote_spanned!(span=> <#owner>::#name(#bytes #(, #arguments)*));
            }
            Some((owner, _)) => {
                let receiver = self.code(self.tree.unwrapped(operands[0]));
                quote_spanned!(span=> __vdsl::plain::typed::<#owner>(#receiver))
            }
            None => {
                // A number's own method wins if it takes the number by value, as most do.
                let is_number = matches!(
                    self.tree[self.tree.unwrapped(operands[0])].kind,
                    Kind::Literal(..) | Kind::Cast(..) | Kind::Binary(..) | Kind::Method(_) | Kind::Neg(..)
                );
                let probe = (borrows || !is_number).then(|| primitive_probe(operation, name, arguments.len()));
                self.value(operands[0], probe)
            }
        };
        if operation.scalar == Scalar::Std {
            let words = format!("{:?}", operation.receiver).replace("dInt", "d_int").to_lowercase();
            let words = if matches!(&*words, "char" | "ordering" | "model") { "typed" } else { &words };
            let receiver = plain(words, span, &[receiver]);
            return quote_spanned!(span=> #receiver.#name(#(#arguments),*));
        }
        arguments.insert(0, receiver);
        let module = Ident::new(if operation.scalar == Scalar::Math { "math" } else { "plain" }, span);
        quote_spanned!(span=> __vdsl::#module::#name(#(#arguments),*))
    }

    /// `None` if it can stay as it is.
    fn update(
        &mut self,
        site: Site,
        target: Site,
        terms: &[Term<Site>],
        span: Span,
        compound: bool,
    ) -> Option<TokenStream> {
        let (reductions, wrapping) = (self.p.reduced_at.get(&site), wrapping_name(terms[0].op).filter(|_| compound));
        if reductions.is_none() && wrapping.is_none() {
            return None;
        }
        // The operands come first, in the order in which they are written, and the variable is borrowed after them.
        let mut sites: Vec<Site> = terms.iter().flat_map(|term| term.operands.clone()).collect();
        sites.sort();
        let (tree, is_overloaded) = (self.tree, self.p.overloaded.contains(&site));
        let name =
            |site: &Site| Ident::new(&format!("__operand{}", site.0), Span::mixed_site().located_at(tree.start(*site)));
        let (names, values): (_, Vec<_>) = (
            sites.iter().map(name),
            sites
                .iter()
                .map(|&site| if is_overloaded { self.code(tree.unwrapped(site)) } else { self.value(site, None) })
                .collect(),
        );
        let (mut place, mut borrow, variable) = (self.code(target), quote!(), hidden("variable", 0));
        if !(self.is_in_field(target) && self.is_pure(target)) {
            let reference = quote_spanned!(tree.start(target)=> &mut #place);
            (borrow, place) = (quote!(let #variable = #reference;), quote_spanned!(tree.start(target)=> *#variable));
        }
        let apply = |reduction: usize| {
            let (total, iteration) = (hidden("total", reduction), hidden("iteration", 0));
            let open = self.p.speculates.then(|| quote!(__vdsl::Total::open(&mut #total, #place);));
            let calls = terms.iter().map(|term| {
                let method = if term.op == Binary::Sub {
                    "subtract"
                } else if term.operands.len() == 2 {
                    "mul_add"
                } else {
                    "apply"
                };
                let (method, operands) = (Ident::new(method, span), term.operands.iter().map(name));
                quote!(#place = __vdsl::Total::#method(&mut #total, #place, #iteration, #(#operands),*);)
            });
            quote!(#open #(#calls)*)
        };
        let body = match (reductions, wrapping) {
            // The copies of an unrolled statement are told apart by which variable they reach.
            (Some(reductions), _) => reductions[1..].iter().fold(apply(reductions[0]), |otherwise, &reduction| {
                let (address, then) = (hidden("address", reduction), apply(reduction));
                quote!(if (&raw const #place).addr() == #address { #then } else { #otherwise })
            }),
            (None, function) if is_overloaded => {
                let old =
                    super::ties::checked(quote!(__vdsl::numbers), quote!(&(#place).__vdsl_take()), tree.start(target));
                let new = overloaded(&(function? + "_assign"), span, old, name(&sites[0]).into_token_stream());
                quote!(#place = #new;)
            }
            (None, function) => {
                let new = plain(&function?, span, &[place.clone(), name(&sites[0]).into_token_stream()]);
                quote!(#place = #new;)
            }
        };
        // The methods that a reduction is spelt with have to be std's too.
        let proofs = (!compound).then(|| self.code(tree[site].children[1])).into_iter();
        Some(quote!(match (#(#values,)*) { (#(#names,)*) => { #(if false { let _ = #proofs; })* #borrow #body } }))
    }
}
