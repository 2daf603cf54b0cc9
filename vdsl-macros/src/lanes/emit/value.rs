//! The expression for each operation.

use super::{Emitter, fold_type, hidden, name};
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

/// The runtime's `uniform` function for an operator, and the operator itself where vectors have one.
pub fn binary_names(op: Binary) -> (Ident, Option<TokenStream>) {
    let (name, symbol) = match op {
        Binary::Add => ("add", Some(quote!(+))),
        Binary::Sub => ("sub", Some(quote!(-))),
        Binary::Mul => ("mul", Some(quote!(*))),
        Binary::Div => ("div", Some(quote!(/))),
        Binary::Rem => ("rem", Some(quote!(%))),
        Binary::And => ("and", Some(quote!(&))),
        Binary::Or => ("or", Some(quote!(|))),
        Binary::Xor => ("xor", Some(quote!(^))),
        Binary::Min => ("min", None),
        Binary::Max => ("max", None),
        Binary::Shl => ("shl", None),
        Binary::Shr => ("shr", None),
    };
    (format_ident!("{name}"), symbol)
}

fn compare_name(op: Compare) -> &'static str {
    match op {
        Compare::Eq => "eq",
        Compare::Ne => "ne",
        Compare::Lt => "lt",
        Compare::Le => "le",
    }
}

/// As constant `i128`s.
pub fn gap_and_stride(Distance { gap, named, stride }: &Distance) -> (TokenStream, i128) {
    let (constants, factors) =
        (named.iter().map(|&(number, _)| hidden("S", number)), named.iter().map(|&(_, by)| by as i128));
    let gap = *gap as i128;
    (quote!(#gap #(+ #factors * #constants as i128)*), *stride as i128)
}

fn of_step(method: &str, arguments: TokenStream) -> TokenStream {
    let method = format_ident!("{method}");
    quote!(__step.#method(#arguments))
}

pub fn mix(how: Mix, lanes: &Ident) -> TokenStream {
    match how {
        Mix::Delayed(distance) => quote!(__vdsl::Delayed::<_, #distance>(#lanes)),
        Mix::Filled => quote!(__vdsl::Filled(#lanes)),
        Mix::Packed => quote!(__vdsl::Packed(#lanes)),
    }
}

/// Values in tuples and arrays, which is how the varying form of a tuple or an array has them.
pub fn nested(nest: &Nest, leaves: &mut dyn Iterator<Item = TokenStream>) -> TokenStream {
    let (Nest::Tuple(parts) | Nest::Array(parts)) = nest else { return leaves.next().unwrap_or_default() };
    let parts = parts.iter().map(|part| nested(part, leaves));
    if matches!(nest, Nest::Array(elements) if !elements.is_empty()) {
        quote!([#(#parts),*])
    } else {
        quote!((#(#parts,)*))
    }
}

impl Emitter<'_> {
    pub(super) fn type_of(&self, repr: Repr) -> TokenStream {
        let (ty, lanes, scalar) =
            (self.ty(repr.ty), self.lane_type(repr.mask.unwrap_or(repr.ty)), self.scalar_type(repr.ty));
        match (repr.rate, repr.mask, self.is_whole(repr.ty)) {
            (Rate::Varying, Some(_), _) => quote!(__vdsl::Mask<__B, #lanes, __N>),
            (Rate::Varying, None, false) => quote!(__vdsl::Vector<__B, #lanes, __N>),
            (Rate::Varying, None, true) => quote!(<#ty as __vdsl::Lanes>::Varying<__B, __N>),
            (.., true) => quote!(::core::option::Option<#scalar>),
            _ => ty,
        }
    }

    /// The `let` of a value.
    pub(super) fn definition(&self, id: Id) -> TokenStream {
        let (node, variable) = (&self.p[id], name(id));
        let ty = self.type_of(node.repr);
        match &node.op {
            Op::Lanes if self.is_elemental() => quote!(let #variable = __active;),
            Op::Lanes => quote!(let #variable = __step.lanes();),
            Op::Load(address) => self.load(id, address),
            Op::Row(address) => self.row(id, address),
            Op::FieldTile => quote!(let mut #variable = __vdsl::FieldTile::NEW;),
            Op::Tile(tiling) => self.tile(id, *tiling),
            Op::Divisor => {
                let divisor = name(node.args[0]);
                quote!(let #variable = __vdsl::uniform::divisor(#divisor);)
            }
            Op::Call(..) | Op::Line(_) | Op::Argument(_) | Op::Returned(_) => self.across_call(id),
            _ if node.repr.rate == Rate::Varying => {
                let value = self.whole(id).unwrap_or_else(|| self.weighted(id, self.vector(node)));
                quote!(let #variable: #ty = #value;)
            }
            _ => {
                let (value, ty) = (self.uniform(id), self.inside.then_some(ty).into_iter());
                quote!(let #variable #(: #ty)* = #value;)
            }
        }
    }

    pub(super) fn uniform(&self, id: Id) -> TokenStream {
        let node = &self.p[id];
        let (args, witness): (Vec<_>, _) =
            (node.args.iter().map(|&arg| name(arg)).collect::<Vec<_>>(), self.witness(node.repr.ty));
        let first = args.first();
        let function = |name: &str| {
            let name = format_ident!("{name}");
            quote!(__vdsl::uniform::#name(#(#args),*))
        };
        match &node.op {
            Op::Integer(value) => {
                let value = *value as u64;
                quote!(#witness.integer(#value))
            }
            Op::Float(single, double) => quote!(#witness.float(#single, #double)),
            Op::Input(input) => self.input(id, input),
            Op::Iteration => quote!(__step.iteration()),
            Op::Get(slot) => ToTokens::into_token_stream(hidden("slot", slot.0)),
            Op::Neg => function("neg"),
            Op::Not => function("not"),
            Op::Select => function("select"),
            Op::Binary(op) => function(&binary_names(*op).0.to_string()),
            Op::Compare(op) => function(compare_name(*op)),
            Op::Scalar(_) if args.is_empty() => quote!(#witness.least()),
            Op::Scalar(name) | Op::Method(name @ "abs") | Op::Test(name @ "division_panics") => function(name),
            Op::Cast => quote!(#witness.cast(#first)),
            Op::Retype => quote!(#witness.adopt(#first)),
            Op::Any => quote!(#first.any()),
            Op::RowLength => quote!(#first.len()),
            Op::CountLanes => quote!(#first.count()),
            Op::ArrayLength(ty) => {
                let array = hidden("array", self.p.types.root(*ty).0);
                quote!(__vdsl::array_length(#array))
            }
            Op::AsLane if !self.is_whole(self.p.ty(node.args[0])) => quote!(#witness.cast(#first)),
            Op::AsLane => {
                let held = self.held(self.p.ty(node.args[0]));
                quote!(#held.as_lane(#witness, &#first))
            }
            Op::IsBuiltin | Op::First(_) | Op::HasStride(..) | Op::StaysExact(_) => self.about_call(node),
            Op::Resumed => hidden("from", 0).into_token_stream(),
            Op::Identity(op) => {
                let fold = fold_type(*op, false);
                quote!(#witness.identity::<#fold>())
            }
            Op::OfStep(method) => of_step(method, quote!(#(#args),*)),
            Op::Meets(method) => {
                let (store, other) = args.split_at(3);
                of_step(method, quote!([#(#store),*], [#(#other),*]))
            }
            Op::LastLane => quote!(#first.last_lane()),
            Op::State(state) => {
                let state = hidden("state", *state);
                quote!(**#state)
            }
            Op::Extreme(fold) => {
                let fold = fold_type(*fold, false);
                quote!(__step.extreme::<#fold, _>(#(#args),*))
            }
            Op::Winner { last } => quote!(__step.winner::<_, #last>(#(#args),*)),
            Op::WinningValue => quote!(__step.winning_value(#(#args),*)),
            Op::BestSoFar(record) => {
                let record = hidden("record", *record);
                quote!(#record.value.0)
            }
            // Anything else runs as a vector of one lane.
            op => {
                let counted = matches!(op, Op::Counted(_));
                let args = args.iter().enumerate().map(|(k, arg)| {
                    if counted && k > 0 { quote!(#arg) } else { quote!(__vdsl::uniform::one_lane(#arg)) }
                });
                let value = self.method(node, &args.collect::<Vec<_>>());
                if matches!(op, Op::Test(_)) {
                    quote!(__vdsl::Mask::any(#value))
                } else {
                    quote!(__vdsl::uniform::only(#value))
                }
            }
        }
    }

    fn method(&self, node: &Node, args: &[TokenStream]) -> TokenStream {
        let (first, rest) = (&args[0], &args[1..]);
        let with_count = |name: &str| {
            let (count, each) = (&rest[0], self.p.varies(node.args[1]));
            let name = match (each, name) {
                (true, "pow" | "powi") => format_ident!("pow"),
                _ => format_ident!("{name}_{}", if each { "each" } else { "by" }),
            };
            if each { quote!(#first.#name(#count)) } else { quote!(#first.#name(__vdsl::Type::NEW.cast(#count))) }
        };
        match &node.op {
            Op::Counted(name) => with_count(name),
            Op::Binary(op @ (Binary::Shl | Binary::Shr)) => with_count(&binary_names(*op).0.to_string()),
            Op::Byte(k) => quote!(#first.byte(#k)),
            Op::Method(name) | Op::Test(name) => {
                let name = format_ident!("{name}");
                quote!(#first.#name(#(#rest),*))
            }
            _ => super::unsupported(),
        }
    }

    pub(super) fn vector(&self, node: &Node) -> TokenStream {
        let args: Vec<TokenStream> =
            node.args.iter().map(|&arg| ToTokens::into_token_stream(name(arg))).collect::<Vec<_>>();
        let (first, second, third) = (args.first(), args.get(1), args.get(2));
        let is = |k: usize, test: fn(&Op) -> bool| test(&self.p[node.args[k]].op);
        match &node.op {
            Op::Counter { .. } => quote!(__step.counter(#first)),
            Op::Ramp(stride) => quote!(__step.ramp_as(#first, #stride)),
            Op::Get(slot) if self.p.loop_masks.contains(slot) => {
                let slot = hidden("slot", slot.0);
                quote!(#slot.get())
            }
            Op::Get(slot) => ToTokens::into_token_stream(hidden("slot", slot.0)),
            Op::Neg => quote!(-#first),
            Op::Not => quote!(!#first),
            Op::Binary(Binary::And) if is(0, |op| matches!(op, Op::Lanes)) => quote!(#first.and(#second)),
            Op::Phase { period, masks } => quote!(__step.phase::<_, #period, #masks>(#first)),
            Op::Binary(Binary::Mul) => match (self.p.source_type(node.args[0]), self.p.source_type(node.args[1])) {
                (Some(x), Some(y)) => {
                    let (x, y) = (self.ty(x), self.ty(y));
                    quote!(#first.mul_widened::<#x, #y>(#second))
                }
                _ => quote!(#first * #second),
            },
            Op::Binary(op @ (Binary::Div | Binary::Rem))
                if is(1, |op| matches!(op, Op::Divisor)) && self.p.is_consecutive(node.args[0]) =>
            {
                let part = syn::Index::from((*op == Binary::Rem) as usize);
                quote!(#first.divide_consecutive(#second).#part)
            }
            Op::Binary(Binary::Div) if is(1, |op| matches!(op, Op::Divisor)) => quote!(#first.div_by(#second)),
            Op::Binary(Binary::Rem) if is(1, |op| matches!(op, Op::Divisor)) => quote!(#first.rem_by(#second)),
            Op::Binary(Binary::Min) if is(1, |op| matches!(op, Op::Splat)) => quote!(#first.min_with_splat(#second)),
            Op::Binary(Binary::Max) if is(1, |op| matches!(op, Op::Splat)) => quote!(#first.max_with_splat(#second)),
            Op::Binary(op) if !matches!(op, Binary::Shl | Binary::Shr) => match binary_names(*op) {
                (_, Some(symbol)) => quote!(#first #symbol #second),
                (method, None) => quote!(#first.#method(#second)),
            },
            Op::Compare(op) => {
                let method = format_ident!("simd_{}", compare_name(*op));
                quote!(#first.#method(#second))
            }
            Op::Select if self.p.varies(node.args[0]) => quote!(#first.select(#second, #third)),
            Op::Select => quote!(if #first { #second } else { #third }),
            Op::Increment => quote!(#first.increment(#second)),
            Op::Cast => self.tiled_cast(
                node.args[0],
                match &self.p[node.args[0]].op {
                    Op::Load(address) => self.cast_of_load(node.args[0], address),
                    _ => quote!(#first.cast()),
                },
            ),
            Op::CastThrough(ty) => {
                let ty = self.ty(*ty);
                quote!(#first.cast_through::<#ty, _>())
            }
            Op::Joined => quote!(#first.joined(#second)),
            Op::Funnel(pair) => {
                let pair = self.ty(*pair);
                quote!(#first.funnel_as::<#pair, _>(#second, #third))
            }
            Op::SaturatingCast => quote!(#first.saturating_cast()),
            Op::Retype => quote!(#first.retype()),
            Op::Splat => quote!(__vdsl::Vector::splat(__b, #first)),
            Op::ToMask if is(0, |op| matches!(op, Op::Lanes)) => quote!(#first.mask()),
            Op::ToMask if self.p.varies(node.args[0]) => quote!(#first.to_mask()),
            Op::ToMask => quote!(__vdsl::Mask::splat(__b, #first)),
            Op::FromMask => quote!(#first.to_ones()),
            Op::Bits(address) => self.bits(address),
            Op::RampBelow { or_equal } => quote!(__step.ramp_below::<_, _, #or_equal>(#first, #second)),
            Op::CastBelow => quote!(#first.cast_below(#second)),
            Op::Pin => quote!(#first.pinned()),
            Op::Recent(k) => {
                let (recent, (gap, stride)) = (hidden("recent", *k), gap_and_stride(&self.p.recents[*k]));
                let stored = if self.is_whole(self.p.ty(node.args[0])) {
                    quote!(__stored)
                } else {
                    quote!(__vdsl::Kept::get(__stored))
                };
                quote!(match #recent {
                    ::core::option::Option::Some(__stored) if const { __Kind::WHOLE && #gap == #stride * __N as i128 } => #stored,
                    _ => #first,
                })
            }
            Op::Mix(how) => {
                let how = mix(*how, &name(node.args[0]));
                quote!(__vdsl::Mix::mix(#how, #second, #third))
            }
            Op::OfStep(method) => of_step(method, quote!(#(#args),*)),
            Op::Scan(fold) => {
                let fold = fold_type(fold.op, fold.swapped);
                quote!(#first.scan::<#fold>())
            }
            Op::Same => quote!(#first),
            _ => self.method(node, &args),
        }
    }
}
