//! The methods that end a chain.

use super::fold::Fold;
use super::pipeline::{Pipeline, gives_compound};
use super::{Chain, apply, count, names, quiet, scalar_only, type_name};
use crate::lanes::emit::{hidden, never_run};
use crate::syntax::{refuse, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, GenericArgument, Result, Type};

/// The ends that take `&mut self`, and so would lose to a user's method of their name.
const BORROWING: [&str; 7] = ["any", "all", "find", "find_map", "position", "rposition", "try_for_each"];

#[derive(Default)]
struct End {
    attributes: TokenStream,
    body: TokenStream,
    value: TokenStream,
}

/// The witness of the chain's value.
fn witness() -> Ident {
    hidden("chain", 0)
}

/// The number of items if that is known, and else of iterations.
fn item_count(items: &Pipeline) -> TokenStream {
    let (count, each) = (count(), items.exactly.unwrap_or(1));
    quote!(::core::primitive::usize::saturating_mul(#count, #each))
}

fn some(value: &dyn ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

fn none() -> TokenStream {
    quote!(::core::option::Option::None)
}

/// Compiles only if a method of the user's by this name could not be chosen for `receiver`.
fn is_unclaimed(receiver: &dyn ToTokens, method: &Ident) -> TokenStream {
    let own = Ident::new(&method.to_string(), Span::call_site());
    quote_spanned!(quiet(method.span())=> {
        trait __Probe { fn #own(&self, _: ()) -> __vdsl::proofs::Probed { __vdsl::proofs::Probed } }
        impl<__T> __Probe for __T {}
        let __vdsl::proofs::Probed = #receiver.#method(__vdsl::proofs::any());
    })
}

impl Chain {
    /// The statements that give a chain's value. `closures` start each iteration, and `hint` may be the value's type.
    pub(super) fn end(
        &mut self,
        call: &ExprMethodCall,
        closures: Option<TokenStream>,
        hint: Option<&Type>,
    ) -> Result<TokenStream> {
        let (method, span, witness) = (&call.method, quiet(call.method.span()), witness());
        let is_extend = method == "extend" && !names::is_iterator(&call.receiver);
        let (written, iterator) = (if is_extend { &call.args[0] } else { unwrapped(&call.receiver) }, self.name(span));
        let mut items = self.pipeline(written)?;
        let turbofish =
            call.turbofish.iter().flat_map(|turbofish| &turbofish.args).find_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            });
        let End { attributes, body, value } = match is_extend {
            true => self.extend(&mut items, call),
            false => self.consume(&mut items, call, turbofish.or(hint))?,
        };
        let mut real = call.clone();
        *(if is_extend { &mut real.args[0] } else { &mut *real.receiver }) = syn::parse_quote!(#iterator);
        let probe = BORROWING.iter().any(|name| method == name).then(|| is_unclaimed(&iterator, method));
        let (proof, result) =
            (never_run(quote!(let mut #iterator = #written; #probe let _ = #witness.is(#real);)), self.name(span));
        let (proof, tie) = (
            scalar_only(quote!(let #witness = __vdsl::Type::NEW; #proof)),
            scalar_only(never_run(quote!(let _ = #witness.is(#result);))),
        );
        let code = self.finish(&items, attributes, closures.unwrap_or_default(), body);
        Ok(quote!(#proof #code let #result = #value; #tie #result))
    }

    fn consume(&mut self, items: &mut Pipeline, call: &ExprMethodCall, hint: Option<&Type>) -> Result<End> {
        let (span, name, arguments) = (quiet(call.method.span()), call.method.to_string(), Vec::from_iter(&call.args));
        let (x, y, label, in_lanes) = (items.item.clone(), self.name(span), self.label.clone(), self.lanes.is_some());
        let identity = |fold| quote_spanned!(span=> __vdsl::chains::identity::<__vdsl::fold::#fold, _>());
        // Nothing else may give a total its type until after the loop.
        let tie = scalar_only(never_run(quote_spanned!(span=> #y = __vdsl::chains::number(#x);)));
        let (initial, body) = match (&*name, &arguments[..]) {
            ("sum", []) => (identity(quote!(Sum)), quote!(#tie #y += #x;)),
            ("product", []) => (identity(quote!(Product)), quote!(#tie #y *= #x;)),
            ("count", []) => (quote!(0usize), quote!(#y += 1usize;)),
            ("any" | "all", [test]) => {
                let (holds, all) = (apply(test, &[&x])?, name == "all");
                let not = all.then(|| quote!(!));
                (quote!(#all), quote!(if #not #holds { #y = !#all; break #label; }))
            }
            // A loop that resumes cannot let a `&mut` out.
            ("find", [test]) if in_lanes && !items.is_dense && items.origin.is_some() => {
                let (holds, mut end) = (apply(test, &[&quote!(&#x)])?, End::default());
                let keep = self.keep(items, &mut end, false, span);
                return Ok(End { body: quote!(if #holds { #keep break #label; }), ..end });
            }
            ("find", [test]) => {
                let (holds, found) = (apply(test, &[&quote!(&#x)])?, some(&x));
                (none(), quote!(if #holds { #y = #found; break #label; }))
            }
            ("find_map", [function]) => {
                let (value, found) = (apply(function, &[&x])?, some(&self.name(span)));
                (none(), quote!(if let #found = #value { #y = #found; break #label; }))
            }
            ("position" | "rposition", [test]) => {
                let (holds, found) = (apply(test, &[&x])?, some(&self.position(items, span)));
                if name == "rposition" {
                    items.reverse(&call.method)?;
                }
                (none(), quote!(if #holds { #y = #found; break #label; }))
            }
            ("for_each", [function]) => {
                let body = apply(function, &[&x]).map(|call| quote!(#call;))?;
                return Ok(End { body, value: quote!(()), ..End::default() });
            }
            ("try_for_each", [function]) => {
                let (attempt, item) =
                    (if in_lanes { quote!(attempt) } else { quote!(attempt_in_body) }, self.name(span));
                let closure = match unwrapped(function) {
                    Expr::Closure(closure) => quote!(#closure),
                    other => apply(other, &[&item]).map(|call| quote!(|#item| #call))?,
                };
                let failed = quote!(__vdsl::chains::#attempt(#x, #[inline(always)] #closure, &mut #y));
                (quote_spanned!(span=> __vdsl::chains::success()), quote!(if #failed { break #label; }))
            }
            ("fold", [initial, function]) => {
                let Fold { pattern, value, update } = Fold::new(function, &y, &x, in_lanes)?;
                self.before.extend(quote!(let #pattern = #initial;));
                return Ok(End { body: update, value: quote!(#value), ..End::default() });
            }
            ("reduce", [function]) if in_lanes => {
                let (Fold { pattern, value, update }, serial) = (Fold::new(function, &y, &x, true)?, self.serial());
                let (found, result, none, witness) =
                    (self.variable(span, quote!(false)), some(&value), none(), witness());
                self.before.extend(quote!(let #pattern = __vdsl::chains::placeholder(#witness);));
                let body = quote!(if !#found { #serial #found = true; #value = #x; } else { #update });
                return Ok(End { body, value: quote!(if #found { #result } else { #none }), ..End::default() });
            }
            ("reduce", [function]) => {
                let (old, none) = (self.name(span), none());
                let (pattern, next) = (some(&old), apply(function, &[&old, &x])?);
                let next = some(&quote!(match #y { #pattern => #next, #none => #x }));
                (none, quote!(#y = #next;))
            }
            ("last", []) => {
                let mut end = End::default();
                end.body = self.keep(items, &mut end, false, span);
                return Ok(end);
            }
            ("min" | "max", []) | ("min_by" | "max_by" | "min_by_key" | "max_by_key", [_]) => {
                return self.extreme(items, call);
            }
            ("collect" | "unzip", []) | ("partition", [_]) if in_lanes => return self.collect(items, call, hint),
            ("collect" | "unzip" | "partition", _) => {
                return refuse(
                    &call.method,
                    "each lane cannot have a collection of its own; use an array, as from `array::from_fn`",
                );
            }
            _ => return Err(names::unknown_end(&call.method)),
        };
        self.before.extend(quote!(let mut #y = #initial;));
        Ok(End { body, value: quote!(#y), ..End::default() })
    }

    /// The statement that makes this item the chain's value, which with `from_first` is else the first. An item of the
    /// source may be a reference, so the loop keeps its position.
    fn keep(&mut self, items: &mut Pipeline, end: &mut End, from_first: bool, span: Span) -> TokenStream {
        let (x, none) = (items.item.clone(), none());
        let Some(origin) = items.origin.clone().filter(|_| self.lanes.is_some()) else {
            let (kept, item) = (self.variable(span, none), some(&x));
            end.value = quote!(#kept);
            return quote!(#kept = #item;);
        };
        let first = if from_first { quote!(0usize) } else { quote!(::core::primitive::usize::MAX) };
        let (position, at, picked, all) =
            (self.name(span), self.variable(span, first), self.variable(span, none.clone()), super::items());
        items.number(&position);
        let (kept, values) = (&items.kept, items.kept.iter().map(|kept| some(kept)));
        let holders = Vec::from_iter(kept.iter().map(|_| self.variable(span, none.clone())));
        let (pattern, item) =
            (some(&items.pattern), some(&quote!({ #(let #kept = __vdsl::present(#holders);)* #origin })));
        end.attributes = quote!(#[__vdsl_pick(#picked = __vdsl::chains::picked(&mut #all, #at);)]);
        end.value = quote!(if let #pattern = #picked { #item } else { #none });
        quote!(#at = #position; #(#holders = #values;)*)
    }

    /// The first of the least items, or the last of the greatest.
    fn extreme(&mut self, items: &mut Pipeline, call: &ExprMethodCall) -> Result<End> {
        let (span, name, function) = (quiet(call.method.span()), call.method.to_string(), call.args.first());
        let (x, key, serial, mut end) = (items.item.clone(), self.name(span), self.serial(), End::default());
        let (is_min, by_order, found) =
            (name.starts_with("min"), name.ends_with("by"), self.variable(span, quote!(false)));
        let (beats, fold) = if is_min { (quote!(<), quote!(Min)) } else { (quote!(>=), quote!(Max)) };
        let value =
            function.filter(|_| !by_order).map_or(Ok(quote!(&#x)), |function| apply(function, &[&quote!(&#x)]))?;
        if !by_order && !function.map_or(items.is_compound, gives_compound) {
            let best = self.variable(span, quote!(__vdsl::chains::identity::<__vdsl::fold::#fold, _>()));
            let (tie, method) = (scalar_only(never_run(quote!(#best = #key;))), &call.method);
            let number = quote_spanned!(span=> let #key = __vdsl::chains::number(#value); #tie);
            if function.is_none() && (items.origin.is_none() || items.borrows == Some(false)) {
                let (result, none) = (some(&best), none());
                end.body = quote!(#number #best = #best.#method(#key); #found |= true;);
                end.value = quote!(if #found { #result } else { #none });
                return Ok(end);
            }
            let from_first = serial.is_some() && items.is_source();
            let keep = self.keep(items, &mut end, from_first, span);
            // A least key may be the greatest number, which beats nothing.
            let first = (is_min && !from_first).then(|| quote!(if !#found { #serial #found = true; #keep }));
            end.body = quote!(#number #first if #key #beats #best { #best = #key; #keep });
            return Ok(end);
        }
        let (best, old, none, witness) = (self.name(span), self.name(span), none(), witness());
        let kept = if serial.is_some() { quote!(#best[0usize]) } else { quote!(#old) };
        let (value, wins) = match function {
            Some(order) if by_order => {
                let order = apply(order, &[&quote!(&#kept.1), &quote!(&#x)])?;
                (quote!(()), quote!(match #order { ::core::cmp::Ordering::Greater => #is_min, _ => !#is_min }))
            }
            Some(_) => (value, quote!(#key #beats #kept.0)),
            None => (quote!(()), quote!(#x #beats #kept.1)),
        };
        let (entry, had, result) = (some(&quote!((#key, #x))), some(&old), some(&quote!(#old.1)));
        let (empty, held, body) = match serial {
            // Lanes only compare their items with the best so far. Few beat it, and those run as scalar code.
            Some(serial) => (
                quote!(__vdsl::chains::Best(#none)),
                quote!(#best.0),
                quote!(if !#found || #wins { #serial #found = true; #best.0 = #entry; }),
            ),
            None => {
                (none.clone(), quote!(#best), quote!(#best = match #best { #had if !(#wins) => #had, _ => #entry };))
            }
        };
        let tie = scalar_only(never_run(
            quote!(let #x = __vdsl::chains::inside(#witness); let #key = #value; #held = #entry;),
        ));
        self.before.extend(quote!(let mut #best = #empty; #tie));
        (end.body, end.value) =
            (quote!(let #key = #value; #body), quote!(match #held { #had => #result, #none => #none }));
        Ok(end)
    }

    fn collect(&mut self, items: &mut Pipeline, call: &ExprMethodCall, hint: Option<&Type>) -> Result<End> {
        let (span, x, label) = (quiet(call.method.span()), items.item.clone(), self.label.clone());
        let [first, second] = [(); 2].map(|()| self.name(span));
        let [a, b] = [(); 2].map(|()| self.name(span));
        let push = |vec: &Ident, item: &Ident| quote_spanned!(span=> #vec.push(__vdsl::chains::element(#item)););
        let (is_exact, count, mut end) =
            (items.exactly.is_some() && call.args.is_empty(), item_count(items), End::default());
        let vecs = if call.method == "collect" { vec![&first] } else { vec![&first, &second] };
        self.before.extend(quote!(#(let mut #vecs = __vdsl::Vec::new();)*));
        end.attributes = quote!(#[__vdsl_reserve(#(__vdsl::chains::make_room(&mut #vecs, #count, #is_exact);)*)]);
        end.value = quote_spanned!(span=> (#(__vdsl::chains::collected(#vecs, #is_exact)),*));
        let (to_first, to_second) = (push(&first, &x), push(&second, &x));
        end.body = match (call.args.first(), hint.and_then(type_name).as_deref()) {
            (Some(test), _) => {
                apply(test, &[&quote!(&#x)]).map(|holds| quote!(if #holds { #to_first } else { #to_second }))?
            }
            _ if call.method == "unzip" => {
                [quote!(let (#a, #b) = #x;), push(&first, &a), push(&second, &b)].into_iter().collect()
            }
            (_, Some(name @ ("Option" | "Result"))) => {
                let (failure, failed, vec, none) = (self.variable(span, none()), some(&b), &end.value, none());
                let (success, outcome) = match name {
                    "Option" => (quote!(::core::option::Option::Some), quote!(#none)),
                    _ => (quote!(::core::result::Result::Ok), quote!(::core::result::Result::Err(#b))),
                };
                let push_a = push(&first, &a);
                let unit = (name == "Option").then(|| quote!(let #b = ();));
                end.value = quote!(match #failure { #failed => #outcome, #none => #success(#vec) });
                quote!(match #x { #success(#a) => { #push_a } #outcome => { #unit #failure = #failed; break #label; } })
            }
            // Lanes cannot keep references, so they keep positions.
            _ if items.borrows == Some(true) && items.origin.is_some() && items.kept.is_empty() => {
                items.number(&a);
                let (all, pattern, origin, picked) =
                    (super::items(), &items.pattern, &items.origin, self.variable(span, quote!(__vdsl::Vec::new())));
                end.attributes.extend(
                    quote!(#[__vdsl_pick(#picked = __vdsl::chains::all_picked(#all, #first, |#pattern| #origin);)]),
                );
                end.value = quote_spanned!(span=> __vdsl::chains::collected(#picked, #is_exact));
                push(&first, &a)
            }
            _ => to_first,
        };
        Ok(end)
    }

    fn extend(&mut self, items: &mut Pipeline, call: &ExprMethodCall) -> End {
        let (span, receiver, x, count) = (quiet(call.method.span()), &call.receiver, &items.item, item_count(items));
        let vec = self.name(span);
        self.before.extend(quote_spanned!(span=> let #vec = __vdsl::pushable(#receiver.__vdsl_reborrow());));
        let is_exact = items.exactly.is_some();
        End {
            attributes: if is_exact { quote!(#[__vdsl_reserve(#vec.reserve(#count);)]) } else { quote!() },
            body: quote_spanned!(span=> #vec.push(__vdsl::chains::element(#x));),
            value: quote!(()),
        }
    }
}
