//! Sources and adaptors. What only moves through a source goes in the loop's header, and the rest in its body.

use super::names::{constructor, is_adaptor, is_iterator, refusal};
use super::{Chain, apply, quiet, scalar_only};
use crate::lanes::resolve::Failure;
use crate::syntax::{lanes_call, refuse, same_expr, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, Result};

enum Step {
    Statement(TokenStream),
    /// The head of an `if` that holds the later steps.
    Branch(TokenStream),
    /// The head of a `for` that holds them.
    Loop(TokenStream),
    /// A statement that follows them.
    After(TokenStream),
}

pub struct Pipeline {
    pub source: TokenStream,
    /// The slice or the array that the source is, if no method makes or moves it.
    whole: Option<Expr>,
    pub pattern: TokenStream,
    steps: Vec<Step>,
    /// The variable that holds the item after the steps.
    pub item: Ident,
    /// The item in terms of the pattern and of the `kept` variables, unless a closure computes all of it.
    pub origin: Option<TokenStream>,
    pub kept: Vec<Ident>,
    /// Whether each iteration, until one leaves the loop, has one item.
    pub is_dense: bool,
    /// How many items each iteration has, if that is evident and no step leaves the loop.
    pub exactly: Option<usize>,
    /// Whether the items are evidently more than numbers.
    pub is_compound: bool,
    /// Whether the origin evidently has references, or evidently has none.
    pub borrows: Option<bool>,
    /// A variable that holds how many items come before this one.
    position: Option<Ident>,
    /// Whether a step counts items, which fixes their order.
    counts: bool,
}

/// What `find` makes of the first of a closure's results that it knows.
fn by_result<T>(function: &Expr, find: &dyn Fn(&Expr) -> Option<T>) -> Option<T> {
    let (Expr::Closure(mut closure), mut found) = (unwrapped(function).clone(), None) else { return None };
    super::for_each_tail(&mut closure.body, &mut |tail| found = found.take().or(find(tail)));
    found
}

/// Whether what a closure gives is evidently not a number.
pub fn gives_compound(function: &Expr) -> bool {
    let is_compound = |tail: &Expr| match tail {
        Expr::Call(call) => names_a_type(&call.func),
        other => matches!(other, Expr::Tuple(_) | Expr::Array(_) | Expr::Struct(_) | Expr::Reference(_)),
    };
    by_result(function, &|tail| is_compound(tail).then_some(())).is_some()
}

fn gives_option(function: &Expr) -> bool {
    let method =
        |tail: &Expr| if let Expr::MethodCall(call) = tail { Failure::named(&call.method.to_string()) } else { None };
    by_result(function, &method) == Some(Failure::ReturnsNone)
}

fn array_length(function: &Expr) -> Option<usize> {
    by_result(function, &|tail| if let Expr::Array(array) = tail { Some(array.elems.len()) } else { None })
}

fn into_iter_of(iterator: &Expr) -> Option<Expr> {
    let Expr::MethodCall(call) = unwrapped(iterator) else { return None };
    (call.method == "into_iter").then(|| (*call.receiver).clone())
}

fn names_a_type(function: &Expr) -> bool {
    let Expr::Path(path) = function else { return false };
    path.path.segments.last().is_some_and(|last| crate::syntax::is_capitalised(&last.ident))
}

impl Pipeline {
    pub fn is_source(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the body is in a loop of the chain's, or has code after it.
    pub fn outlasts_body(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Loop(_) | Step::After(_)))
    }

    pub fn around(&self, body: TokenStream) -> TokenStream {
        self.steps.iter().rev().fold(body, |rest, step| match step {
            Step::Statement(statement) => quote!(#statement #rest),
            Step::Branch(head) | Step::Loop(head) => quote!(#head { #rest }),
            Step::After(statement) => quote!({ #rest }; #statement),
        })
    }

    /// Adds an adaptor to the header.
    pub fn move_by(&mut self, call: TokenStream) {
        let source = &self.source;
        (self.source, self.whole) = (quote!(#source.#call), None);
    }

    /// Gives the variable `name` the number of each iteration.
    pub fn number(&mut self, name: &Ident) {
        let pattern = &self.pattern;
        self.pattern = quote!((#name, #pattern));
        self.move_by(quote!(enumerate()));
    }

    pub fn reverse(&mut self, method: &Ident) -> Result<()> {
        if self.counts || self.steps.iter().any(|step| matches!(step, Step::After(_))) {
            return refuse(
                method,
                "a lane loop cannot go backwards once it counts its items; put `rev` earlier in the chain",
            );
        }
        for step in &mut self.steps {
            if let Step::Loop(head) = step {
                head.extend(quote!(.rev()));
            }
        }
        self.position = None;
        self.move_by(quote!(rev()));
        Ok(())
    }

    fn run(&mut self, statement: TokenStream) {
        self.steps.push(Step::Statement(statement));
    }

    fn keep_if(&mut self, condition: TokenStream) {
        self.steps.push(Step::Branch(quote!(if #condition)));
        (self.is_dense, self.exactly, self.position) = (false, None, None);
    }

    /// Makes `name` the item, which a step computes.
    fn computed(&mut self, name: Ident, is_compound: bool) {
        (self.item, self.origin, self.is_compound) = (name, None, is_compound);
        self.kept.clear();
    }

    /// Makes `name` the item, which is a pair of variables with these origins.
    fn pair(&mut self, name: Ident, [a, b]: [Ident; 2], origins: [Option<TokenStream>; 2]) {
        self.run(quote!(let #name = (#a, #b);));
        (self.item, self.is_compound) = (name, true);
        self.origin = if let [Some(a), Some(b)] = origins { Some(quote!((#a, #b))) } else { None };
    }
}

impl Chain {
    pub(super) fn pipeline(&mut self, expr: &Expr) -> Result<Pipeline> {
        if let Some(call) = lanes_call(expr) {
            if !self.lanes.as_ref().is_some_and(|lanes| same_expr(lanes, &call.func)) {
                return refuse(
                    call,
                    "a lane loop cannot be inside another, or in an elemental function; remove this `lanes(..)`",
                );
            }
            return self.pipeline(&call.args[0]);
        }
        let source = match (unwrapped(expr), constructor(expr)) {
            (Expr::MethodCall(call), _) if is_adaptor(&call.method) && is_iterator(&call.receiver) => {
                let mut items = self.pipeline(&call.receiver)?;
                return self.adapt(&mut items, call).map(|()| items);
            }
            (Expr::MethodCall(call), _) if call.method == "into_iter" && is_iterator(&call.receiver) => {
                return self.pipeline(&call.receiver);
            }
            (_, Some((name, call))) => {
                let (function, first, last) = (&call.func, &call.args[0], &call.args[call.args.len() - 1]);
                let types = if name == "zip" { quote!([(); 0], [(); 0]) } else { quote!(()) };
                let proof = quote_spanned!(function.span()=> __vdsl::proofs::same_item(::core::iter::#name::<#types>, #function));
                self.before.extend(scalar_only(quote!(let _ = #proof;)));
                if name == "zip" {
                    let mut items = self.pipeline(first)?;
                    return self.zip(&mut items, last).map(|()| items);
                }
                let limit = (name == "repeat_n").then(|| quote!(.take(#last)));
                quote!(__vdsl::chains::repeat(#first) #limit)
            }
            (Expr::MethodCall(_), _) if is_iterator(expr) => unwrapped(expr).to_token_stream(),
            (Expr::Range(range), _) => quote!((#range)),
            (Expr::Path(path), _) => quote!(#path.into_iter()),
            (other, _) => quote!((#other).into_iter()),
        };
        let item = self.name(expr.span());
        let borrows = match unwrapped(expr) {
            Expr::MethodCall(call) if is_iterator(expr) && call.method != "into_iter" => Some(call.method != "bytes"),
            Expr::Reference(_) => Some(true),
            Expr::Path(path) if self.borrowed.iter().any(|name| path.path.is_ident(name)) => Some(true),
            _ => None,
        };
        let (pattern, origin) = (quote!(#item), Some(quote!(#item)));
        Ok(Pipeline {
            source,
            whole: Some(expr.clone()).filter(|expr| !is_iterator(expr)).or(into_iter_of(expr)),
            pattern,
            steps: Vec::new(),
            item,
            origin,
            kept: Vec::new(),
            is_dense: true,
            exactly: Some(1),
            is_compound: false,
            borrows,
            position: None,
            counts: false,
        })
    }

    /// A variable that holds how many items came before this one.
    pub(super) fn position(&mut self, items: &mut Pipeline, span: Span) -> Ident {
        if let Some(position) = &items.position {
            return position.clone();
        }
        let position = self.name(span);
        if items.is_dense {
            items.number(&position);
        } else {
            let seen = self.variable(span, quote!(0usize));
            items.run(quote!(#seen += 1usize; let #position = #seen - 1usize;));
            items.counts = true;
        }
        position
    }

    fn adapt(&mut self, items: &mut Pipeline, call: &ExprMethodCall) -> Result<()> {
        let (method, span, arguments) = (&call.method, quiet(call.method.span()), &call.args);
        let (x, y, label, name) = (items.item.clone(), self.name(span), self.label.clone(), method.to_string());
        let is_positional = ["enumerate", "copied", "cloned", "skip", "step_by"].contains(&&*name);
        if name == "copied" || name == "cloned" {
            items.borrows = Some(false);
        }
        match (&*name, arguments.first()) {
            ("take", _) if items.is_dense => items.move_by(quote!(#method(#arguments))),
            ("rev", _) => items.reverse(method)?,
            _ if is_positional && items.is_source() => {
                items.move_by(quote!(#method(#arguments)));
                items.is_compound |= name == "enumerate";
            }
            ("zip", Some(other)) => self.zip(items, other)?,
            ("enumerate", _) => {
                let position = self.position(items, span);
                items.kept.extend((!items.is_dense).then(|| position.clone()));
                let origins = [Some(quote!(#position)), items.origin.take()];
                items.pair(y, [position, x], origins);
            }
            ("copied" | "cloned", _) => {
                items.run(quote!(let #y = *#x;));
                (items.item, items.origin) = (y, items.origin.take().map(|origin| quote!(*#origin)));
            }
            ("skip" | "step_by", Some(count)) => {
                let position = self.position(items, span);
                self.before.extend(quote!(let #y: ::core::primitive::usize = #count;));
                self.before
                    .extend(scalar_only(quote_spanned!(span=> let _ = ::core::iter::Iterator::#method(0..0, #y);)));
                let y = if matches!(count, Expr::Lit(_)) { quote!(#count) } else { quote!(#y) };
                let (kept, new) = match &*name {
                    "skip" => (quote!(#position >= #y), quote!(#position - #y)),
                    _ => (quote!(#position % #y == 0usize), quote!(#position / #y)),
                };
                let position = self.name(span);
                items.keep_if(kept);
                items.run(quote!(let #position = #new;));
                items.position = Some(position);
            }
            ("take", Some(count)) => _ = self.take(items, count.to_token_stream(), span),
            ("map", Some(function)) => {
                let value = apply(function, &[&x])?;
                items.run(quote!(let #y = #value;));
                items.computed(y, gives_compound(function));
            }
            ("inspect", Some(function)) => items.run(apply(function, &[&quote!(&#x)]).map(|call| quote!(#call;))?),
            ("filter", Some(test)) => items.keep_if(apply(test, &[&quote!(&#x)])?),
            ("filter_map" | "flat_map", Some(function)) if name == "filter_map" || gives_option(function) => {
                let value = apply(function, &[&x])?;
                items.keep_if(quote!(let ::core::option::Option::Some(#y) = #value));
                items.computed(y, false);
            }
            ("take_while", Some(test)) => {
                let holds = apply(test, &[&quote!(&#x)])?;
                items.run(quote!(if !#holds { break #label; }));
                items.exactly = None;
            }
            ("map_while", Some(function)) => {
                let value = apply(function, &[&x])?;
                items.run(quote!(let ::core::option::Option::Some(#y) = #value else { break #label };));
                items.computed(y, false);
                items.exactly = None;
            }
            // The flag changes in scalar code alone, so all lanes of a step share it.
            ("skip_while", Some(test)) => {
                let (skips, holds, serial) =
                    (self.variable(span, quote!(true)), apply(test, &[&quote!(&#x)])?, self.serial());
                items.run(quote!(if #skips && !#holds { #serial #skips = false; }));
                items.keep_if(quote!(!#skips));
            }
            ("flat_map" | "flatten", function) => {
                let (array, len) = (
                    function.map_or(Ok(quote!(#x)), |function| apply(function, &[&x]))?,
                    function.and_then(array_length),
                );
                // Positions that need no counter.
                let outer =
                    (len.is_some() && (items.is_dense || items.position.is_some())).then(|| self.position(items, span));
                let (offset, position) = (self.name(span), self.name(span));
                items.steps.push(Step::Loop(quote!(for (#offset, #y) in (#array).into_iter().enumerate())));
                items.run(outer.iter().map(|outer| quote!(let #position = #outer * #len + #offset;)).collect());
                items.computed(y, false);
                (items.is_dense, items.position) = (false, outer.map(|_| position));
                items.exactly = items.exactly.zip(len).map(|(a, b)| a * b);
            }
            _ => return Err(refusal(method).unwrap_or(syn::Error::new(span, format!("`{name}` takes an argument")))),
        }
        Ok(())
    }

    /// `take`, after steps that drop items. Nothing is read after the last item. Gives the variable that counts them.
    fn take(&mut self, items: &mut Pipeline, count: TokenStream, span: Span) -> Ident {
        let (limit, label, position) = (self.name(span), self.label.clone(), self.position(items, span));
        self.before.extend(quote!(let #limit: ::core::primitive::usize = #count;));
        items.move_by(quote!(take(if #limit == 0usize { 0usize } else { ::core::primitive::usize::MAX })));
        items.steps.push(Step::After(quote!(if #position + 1usize == #limit { break #label; })));
        items.exactly = None;
        position
    }

    fn zip(&mut self, items: &mut Pipeline, written: &Expr) -> Result<()> {
        let (mut other, span) = (self.pipeline(written)?, quiet(written.span()));
        let (pair, parts) = (self.name(span), [items.item.clone(), other.item.clone()]);
        let mut origins = [&mut *items, &mut other].map(|side| side.origin.take());
        // Lanes cannot keep a reference, so they keep the value beside it apart.
        for (k, borrows) in [other.borrows, items.borrows].into_iter().enumerate() {
            if origins[k].is_none() && origins[1 - k].is_some() && borrows == Some(true) {
                origins[k] = Some(parts[k].to_token_stream());
                items.kept.push(parts[k].clone());
            }
        }
        items.kept.append(&mut other.kept);
        if items.is_dense && other.is_dense {
            let (first, second, source) = (&items.pattern, &other.pattern, &other.source);
            items.pattern = quote!((#first, #second));
            items.move_by(quote!(zip(#source)));
            items.exactly = items.exactly.and(other.exactly);
            items.borrows = items.borrows.filter(|&borrows| borrows).or(other.borrows.filter(|&borrows| borrows));
            items.steps.append(&mut other.steps);
            if items.is_source() {
                (items.pattern, items.origin) = (quote!(#pair), Some(quote!(#pair)));
                (items.item, items.is_compound) = (pair, true);
            } else {
                items.pair(pair, parts, origins);
            }
            return Ok(());
        }
        // The side that drops items drives the loop, and the other is a slice at a cursor.
        let is_first = items.is_dense;
        if is_first {
            std::mem::swap(items, &mut other);
        }
        if !other.is_source() {
            return refuse(
                written,
                "where one side of `zip` drops items, the other has to be a slice; `map` after the `zip`",
            );
        }
        let (Pipeline { source, whole, item, .. }, label) = (&other, self.label.clone());
        let mut slice = whole.as_ref().map_or(quote_spanned!(span=> __vdsl::slice_of(#source)), |whole| quote!(#whole));
        // Lanes cannot hold an iterator.
        if let (None, Ok(Expr::MethodCall(call))) = (&self.lanes, syn::parse2(source.clone()))
            && call.method == "iter"
        {
            self.before.extend(scalar_only(quote!(let _ = #slice;)));
            let receiver = call.receiver;
            slice = quote_spanned!(span=> &(#receiver)[..]);
        }
        let slice = self.variable(span, slice);
        let position = if is_first {
            self.take(items, quote!(#slice.len()), span)
        } else {
            let position = self.position(items, span);
            items.run(quote!(if #position >= #slice.len() { break #label; }));
            position
        };
        items.run(quote!(let #item = __vdsl::chains::item_at(&mut #slice, #position);));
        items.counts = true;
        items.pair(pair, parts, [None, None]);
        Ok(())
    }
}
