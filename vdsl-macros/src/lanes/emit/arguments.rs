//! Calls within a step: what goes in and what comes out. See the runtime's `arguments`.

use super::value::nested;
use super::{Emitter, hidden, name};
use crate::lanes::ir::*;
use proc_macro2::TokenStream;
use quote::quote;

/// One of a list of arguments or results.
fn item(list: TokenStream, position: usize) -> TokenStream {
    let rest = vec![quote!(.rest()); position];
    quote!(#list #(#rest)*.item())
}

/// The constants of a `Line`.
pub(super) fn constants(Affine { own, factors, shared }: Affine) -> [TokenStream; 3] {
    let factors = u64::from_le_bytes(factors.map(|factor| factor as u8));
    [quote!({ #own }), quote!(#factors), quote!(#shared)]
}

impl Emitter<'_> {
    /// The list of some values, with `Given` where there is none.
    pub(super) fn list<'n>(
        &self,
        nests: impl Iterator<Item = Option<&'n Nest>>,
        leaves: &mut dyn Iterator<Item = Id>,
    ) -> TokenStream {
        let items = nests.map(|nest| match nest {
            None | Some(Nest::Unchanged) => quote!(__vdsl::Given),
            Some(Nest::Leaf) => match leaves.next().map(|only| (only, name(only), self.sent(only))) {
                Some((only, ..)) if matches!(self.p[only].op, Op::Line(_)) => self.line(only),
                Some((only, mask, _)) if self.p.is_mask(only) => quote!(__vdsl::Truth(#mask)),
                other => other.map(|(.., vectors)| quote!(__vdsl::Each(#vectors))).unwrap_or_default(),
            },
            Some(nest) => {
                let vectors = nested(nest, &mut (&mut *leaves).map(|leaf| self.sent(leaf)));
                quote!(__vdsl::Each(#vectors))
            }
        });
        items.collect::<Vec<_>>().into_iter().rfold(quote!(()), |rest, first| quote!((#first, #rest)))
    }

    fn line(&self, id: Id) -> TokenStream {
        let (line, Op::Line(Affine { factors, shared, .. })) = (name(id), &self.p[id].op) else {
            return super::unsupported();
        };
        let sources = (0..factors.len()).filter(|&k| factors[k] != 0 || shared >> k & 1 == 1);
        sources.map(|k| item(quote!(__arguments), k)).fold(quote!(#line), |line, source| quote!(#source.derive(#line)))
    }

    /// Whether the loop has other calls that may be to the same function.
    pub(super) fn is_repeated(&self, callee: usize) -> bool {
        self.usage.calls[&self.p.callees[callee].target.name()] > 1
    }

    fn own_arguments(&self) -> TokenStream {
        if self.is_elemental() { quote!(__Arguments) } else { quote!(()) }
    }

    /// The `let` of a call, of something that goes into it, or of something that comes out.
    pub(super) fn across_call(&self, id: Id) -> TokenStream {
        let (Node { op, args, repr }, variable) = (&self.p[id], name(id));
        let (ty, witness, first) = (self.ty(repr.ty), self.witness(repr.ty), args.first().map(|&first| name(first)));
        let (item, otherwise) = match op {
            Op::Call(callee, nests) => {
                let (form, is_repeated, mut rest) =
                    (hidden("form", id.0), self.is_repeated(*callee), args[1..].iter().copied());
                let arguments = self.list(nests.iter().map(Option::as_ref), &mut rest);
                let (callee, indices): (_, Vec<_>) = (hidden("callee", *callee), rest.map(name).collect());
                let prepared = if indices.is_empty() { quote!(*#callee) } else { quote!(#callee(#(#indices),*)) };
                let call = quote!(__vdsl::call::<#is_repeated, _, _, _, _, __N, _>(#form, __step, #first, #arguments));
                let call = self.or_stop(quote!(#variable), call);
                return quote!(let #form = &#prepared; #call);
            }
            Op::Line(growth) => {
                let (lane, own, [stride, factors, shared]) = (name(args[1]), self.own_arguments(), constants(*growth));
                return quote!(let #variable = __vdsl::Line::<_, _, _, #stride, #factors, #shared>(#first, #lane, __vdsl::Of::<#own>::NEW););
            }
            Op::Argument(position) => {
                let given = first.map(|given| match (repr.mask, self.is_whole(repr.ty)) {
                    (Some(_), _) => quote!(__vdsl::Mask::splat(__b, #given)),
                    (_, true) => quote!(#witness.spread::<__B, __N>(__b, #given)),
                    _ => quote!(__vdsl::Vector::splat(__b, #given)),
                });
                (item(quote!(__arguments), *position), given)
            }
            _ => {
                let position = if let Op::Returned(position) = op { *position } else { 0 };
                (
                    item(quote!(#first), position),
                    args.get(1).map(|&otherwise| name(otherwise)).map(|name| quote!(#name)),
                )
            }
        };
        let value = match (repr.mask, otherwise) {
            (Some(_), Some(otherwise)) => quote!(#item.mask_or(#otherwise)),
            (Some(_), None) => quote!(#item.mask_or(__vdsl::Mask::splat(__b, false))),
            (None, otherwise) => {
                let otherwise = otherwise.unwrap_or(quote!(<#ty as __vdsl::Lanes>::zero::<__B, __N>(__b)));
                if self.is_whole(repr.ty) {
                    quote!(#witness.received::<__B, __N>(__b, #item, #otherwise))
                } else {
                    quote!(#item.get_or(#otherwise))
                }
            }
        };
        let ty = self.type_of(*repr);
        quote!(let #variable: #ty = #value;)
    }

    /// What is known of a call or of this function's arguments, mostly at compile time.
    pub(super) fn about_call(&self, Node { op, args, .. }: &Node) -> TokenStream {
        let (first, own) = (args.first().map(|&first| name(first)), self.own_arguments());
        let stride = |growth: Affine| {
            let constants = constants(growth);
            quote!(__vdsl::stride_of(<#own as __vdsl::Arguments>::STRIDES, #(#constants),*))
        };
        match (op, args.first().map(|&first| &self.p[first].op)) {
            (Op::IsBuiltin, Some(Op::Call(callee, _))) => {
                let form = hidden("F", *callee);
                quote!(<#form as __vdsl::Elemental>::IS_BUILTIN)
            }
            (&Op::First(position), _) => {
                let (item, given) = (
                    item(quote!(__arguments), position),
                    first.map_or(quote!(Default::default()), |given| quote!(#given)),
                );
                quote!(#item.first_or(#given))
            }
            (&Op::HasStride(growth, wanted), _) => {
                let stride = stride(growth);
                quote!(const { matches!(#stride, Some(#wanted)) })
            }
            (&Op::StaysExact(growth), _) => {
                let stride = stride(growth);
                quote!(__vdsl::stays_exact::<_, __N>(#first, const { #stride }))
            }
            _ => super::unsupported(),
        }
    }
}
