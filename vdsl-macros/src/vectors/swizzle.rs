//! Reading swizzles, and telling them from the fields of users' structs.

use super::Pass;
use super::expr::is_place;
use super::template::{Template, at};
use super::types::Ty;
use crate::syntax::push_new;
use crate::syntax::unwrapped;
use crate::walk::{Node, Walk};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::BTreeSet;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprField, Member};

/// How an expression is used, which decides how boldly a field in it may be taken for a swizzle.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// As only a vector would be.
    Vector,
    Value,
    /// By a shared reference.
    Shared,
    /// In some way that may move it or change it.
    Place,
}

pub enum Swizzle {
    Lanes(Vec<u8>),
    /// The runtime's name for it.
    Half(&'static str),
}

impl Swizzle {
    pub fn parse(name: &str) -> Option<Self> {
        let each = |text: &str, lane: &dyn Fn(char) -> Option<usize>| {
            let mut lanes = Vec::new();
            for letter in text.chars() {
                lanes.push(lane(letter)? as u8);
            }
            Some(lanes)
        };
        let letters = |set: &str| each(name, &|letter| set.find(letter));
        let lanes = match name {
            "lo" => return Some(Self::Half("Lo")),
            "hi" => return Some(Self::Half("Hi")),
            "even" => return Some(Self::Half("Even")),
            "odd" => return Some(Self::Half("Odd")),
            _ => match name.strip_prefix('s') {
                Some(digits) if (1..=16).contains(&digits.len()) => {
                    each(digits, &|digit| Some(digit.to_digit(16)? as usize))
                }
                None if name.len() <= 4 => letters("xyzw").or_else(|| letters("rgba")),
                _ => None,
            },
        };
        lanes.map(Self::Lanes)
    }

    pub fn single_lane(&self) -> Option<usize> {
        match self {
            Self::Lanes(lanes) if lanes.len() == 1 => Some(lanes[0].into()),
            _ => None,
        }
    }

    /// The position of the first lane that is named again.
    pub fn repetition(&self) -> Option<usize> {
        let Self::Lanes(lanes) = self else { return None };
        (0..lanes.len()).find(|&k| lanes[..k].contains(&lanes[k]))
    }

    /// The value that stands for it in the runtime.
    pub fn marker(&self, runtime: &TokenStream, span: Span) -> TokenStream {
        match self {
            Self::Half(name) => {
                let name = Ident::new(name, span);
                quote_spanned!(span=> #runtime::#name)
            }
            Self::Lanes(lanes) => {
                let digits = lanes.iter().rev().fold(0u64, |digits, &lane| digits << 4 | lane as u64);
                let (count, last) = (lanes.len(), lanes.iter().copied().max().unwrap_or(0) as usize);
                quote_spanned!(span=> #runtime::Lanes::<#digits, #count, #last>)
            }
        }
    }
}

/// Whether every vector with these lanes has a real field of this name.
pub fn is_real_field(name: &str) -> bool {
    let single = name.len() == 1 || name.len() == 2 && name.starts_with('s') && !name.ends_with(char::is_uppercase);
    single || matches!(name, "lo" | "hi") || "xyzw".starts_with(name) || "rgba".starts_with(name)
}

/// How likely a struct is to have a field with a swizzle's name.
#[derive(PartialEq)]
enum Likeness {
    /// `zyx`, `s01ef`
    Swizzle,
    /// `even`, `bgra`, `xz`
    Either,
    /// `seed`, `safe`
    Word,
}

fn likeness(name: &str, swizzle: &Swizzle) -> Likeness {
    match swizzle {
        Swizzle::Lanes(lanes) if name.starts_with('s') => {
            let is_run = lanes.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1);
            if is_run || name.contains(|letter: char| letter.is_ascii_digit()) {
                Likeness::Swizzle
            } else {
                Likeness::Word
            }
        }
        Swizzle::Lanes(lanes) if lanes.len() > 2 && name.starts_with(['x', 'y', 'z', 'w']) => Likeness::Swizzle,
        _ => Likeness::Either,
    }
}

/// The text of a variable or a chain of its fields.
pub fn place_name(expr: &Expr) -> Option<String> {
    match unwrapped(expr) {
        Expr::Path(path) => path.path.get_ident().map(Ident::to_string),
        Expr::Field(field) => place_name(&field.base).map(|base| match &field.member {
            Member::Named(name) => format!("{base}.{name}"),
            Member::Unnamed(number) => format!("{base}.{}", number.index),
        }),
        _ => None,
    }
}

/// The places that the body uses as it would no vector: with a field that is a word, or one that is a collection.
pub fn known_structs(body: &Block) -> BTreeSet<String> {
    const OF_COLLECTIONS: &str =
        "push push_str pop insert remove extend extend_from_slice clear iter iter_mut into_iter is_empty";
    let mut structs = BTreeSet::new();
    Walk(&mut |node| {
        let field = match node {
            Node::Expr(Expr::Field(field)) => {
                let name = if let Member::Named(name) = &field.member { name.to_string() } else { String::new() };
                Swizzle::parse(&name)
                    .is_none_or(|swizzle| likeness(&name, &swizzle) == Likeness::Word)
                    .then_some(&*field)
            }
            Node::Expr(Expr::MethodCall(call)) if OF_COLLECTIONS.split(' ').any(|name| call.method == name) => {
                if let Expr::Field(field) = unwrapped(&call.receiver) {
                    Some(field)
                } else {
                    None
                }
            }
            _ => None,
        };
        if let Some(owner) = field.and_then(|field| place_name(&field.base)) {
            structs.insert(owner);
        }
        true
    })
    .visit_block_mut(&mut body.clone());
    structs
}

/// The types that give a probe's result a field of this name.
pub fn define_name(runtime: &TokenStream, name: &str, distinct: bool) -> TokenStream {
    let (field, marker, view) = (format_ident!("{name}"), name_marker(name), format_ident!("__VdslView{name}"));
    let distinct = distinct.then(|| quote!(impl #runtime::Distinct for #marker {}));
    quote! {
        struct #marker;
        struct #view<__V> { #field: __V }
        impl #runtime::FieldName for #marker {
            type View<__V> = #view<__V>;
            #[inline(always)]
            fn wrap<__V>(__vdsl_lanes: __V) -> #view<__V> { #view { #field: __vdsl_lanes } }
            #[inline(always)]
            fn field<__V>(__vdsl_view: &#view<__V>) -> &__V { &__vdsl_view.#field }
        }
        #distinct
    }
}

fn name_marker(name: &str) -> Ident {
    format_ident!("__VdslName{name}")
}

/// How the base of a field with this name is used, when the field is used as `usage`.
pub fn use_of_base(member: &Member, usage: Use) -> Use {
    let is_swizzle = matches!(member, Member::Named(name) if Swizzle::parse(&name.to_string()).is_some());
    if is_swizzle && usage != Use::Place { Use::Shared } else { Use::Place }
}

impl Pass<'_> {
    pub(super) fn field(&mut self, expr: &mut Expr, usage: Use) -> Ty {
        let Expr::Field(ExprField { base, member, .. }) = expr else { return Ty::Unknown };
        let place = place_name(base);
        let base_ty = self.used(base, use_of_base(member, usage));
        self.heed_opaque(&base_ty);
        let Some((name, swizzle)) = self.swizzle_named(member, &base_ty) else { return base_ty.part(member) };
        let (span, mut template) = (at(name.span()), Template::default());
        let runtime = self.runtime(span);
        if base_ty != Ty::Vector {
            // Borrowing a field of a temporary keeps the temporary alive, but not through a call.
            let usage = if usage == Use::Shared && !is_place(base) { Use::Place } else { usage };
            let is_presumed = base_ty == Ty::Presumed;
            if let Some(arguments) =
                self.probe(&name, &swizzle, &base_ty, place, usage, is_presumed && usage != Use::Place)
            {
                let (is_place, hole, token) = (is_place(base), template.take(base), self.cx.token());
                let operand = match usage {
                    _ if !is_place => quote!(#hole),
                    Use::Vector | Use::Value => quote_spanned!(span=> #hole.__vdsl_peek()),
                    Use::Shared | Use::Place => quote_spanned!(span=> &#hole),
                };
                **base =
                    template.fill(quote_spanned!(span=> #runtime::Probe(#operand).__vdsl_view(#token, #arguments)));
            }
            return match swizzle.single_lane() {
                _ if !is_presumed => Ty::Unknown,
                Some(_) => Ty::Scalar,
                None => Ty::Presumed,
            };
        }
        if let Some(lane) = swizzle.single_lane() {
            *expr = self.lane(base, lane, span);
            return Ty::Scalar;
        }
        if usage == Use::Place && is_real_field(&name.to_string()) {
            return Ty::Vector;
        }
        let marker = swizzle.marker(&self.runtime(name.span()), name.span());
        let (base, token) = (template.take(base), self.token());
        // A change to the copy would be lost, so it is made immutable.
        let frozen = (usage == Use::Place).then(|| quote_spanned!(span=> *&));
        *expr = template.fill(quote_spanned!(name.span()=> #frozen #base.__swizzle(#token, #marker)));
        Ty::Vector
    }

    /// The place of one lane of a vector.
    pub(super) fn lane(&mut self, vector: &mut Expr, lane: usize, span: Span) -> Expr {
        let mut template = Template::default();
        let (runtime, vector) = (self.runtime(span), template.take(vector));
        self.tally.rewrites += 1;
        self.has_vectors = true;
        template.fill(quote_spanned!(span=> #vector[#runtime::LaneAt::<#lane, _>::checked()]))
    }

    /// The swizzle that a field of a `base` may be. On a vector, a name that only looks like one is an error.
    pub(super) fn swizzle_named(&mut self, member: &Member, base: &Ty) -> Option<(Ident, Swizzle)> {
        let Member::Named(name) = member else { return None };
        let text = name.to_string();
        let swizzle = Swizzle::parse(&text).filter(|_| base.is_vector() || base.is_opaque());
        if swizzle.is_none() && *base == Ty::Vector {
            let within = |set: &str| text.chars().all(|letter| set.contains(letter));
            let message = if within("xyzw") || within("rgba") {
                "a swizzle has at most four letters; number more lanes, as in `.s01230`".into()
            } else if within("xyzwrgba") {
                let lanes = text.chars().filter_map(|letter| "xyzwrgba".find(letter));
                format!(
                    "a swizzle cannot mix `xyzw` with `rgba`; write `.{}`",
                    lanes.map(|lane| &"xyzwxyzw"[lane..=lane]).collect::<String>()
                )
            } else {
                format!(
                    "a vector has no field `{text}`; a swizzle is up to four of `xyzw` or `rgba`, `s` with up to \
                     sixteen hexadecimal lane numbers, `lo`, `hi`, `even` or `odd`"
                )
            };
            self.refuse(name, message);
        }
        Some((name.clone(), swizzle?))
    }

    /// The arguments, after the token, of a probe for this field of the `base` at `place`, unless it is better left
    /// alone. A probe borrows the whole base, which would stop a struct's field from being moved, changed, or used
    /// while another is borrowed.
    pub(super) fn probe(
        &mut self,
        name: &Ident,
        swizzle: &Swizzle,
        base: &Ty,
        place: Option<String>,
        usage: Use,
        even_if_real: bool,
    ) -> Option<TokenStream> {
        let text = name.to_string();
        let worthwhile = match likeness(&text, swizzle) {
            _ if *base == Ty::Presumed && !is_real_field(&text) => true,
            Likeness::Word => usage == Use::Vector,
            _ if swizzle.single_lane().is_some() && is_real_field(&text) => false,
            _ if place.is_some_and(|place| self.structs.contains(&place)) => false,
            _ if is_real_field(&text) => even_if_real,
            _ if even_if_real => true,
            Likeness::Swizzle => true,
            _ if self.in_unknown_macro => false,
            _ if usage == Use::Vector => true,
            Likeness::Either => {
                usage != Use::Place && (*base != Ty::Other { shared: false } || text.starts_with(['x', 'y', 'z', 'w']))
            }
        };
        worthwhile.then(|| {
            let span = at(name.span());
            self.probe_token();
            let (marker, name) = (swizzle.marker(&self.runtime(span), span), name_marker(&text));
            push_new(&mut self.probed_names, (text, swizzle.repetition().is_none()));
            let name = crate::syntax::respan(quote!(#name), span);
            quote_spanned!(span=> #marker, #name)
        })
    }
}
