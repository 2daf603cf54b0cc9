//! The expression for each operation.

use super::{Emitter, fold_type, hidden, name};
use crate::collections::Collect;
use crate::lanes::ir::types::Anchor;
use crate::lanes::ir::*;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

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

pub fn tree(values: &Tree) -> TokenStream {
    match values {
        Tree::Leaf(id) => quote::ToTokens::into_token_stream(name(*id)),
        Tree::Given => quote!(__vdsl::Given),
        Tree::List(items) => items.iter().rev().map(tree).fold(quote!(()), |rest, first| quote!((#first, #rest))),
    }
}

impl Emitter<'_> {
    pub(super) fn is_literal(&self, id: Id) -> bool {
        matches!(self.p[id].op, Op::Integer(_) | Op::Float(..))
    }

    pub(super) fn type_of(&self, repr: Repr) -> TokenStream {
        let ty = self.ty(repr.mask.unwrap_or(repr.ty));
        match (repr.rate, repr.mask) {
            (Rate::Varying, Some(_)) => quote!(__vdsl::Mask<__B, #ty, __N>),
            (Rate::Varying, None) => quote!(__vdsl::Vector<__B, #ty, __N>),
            _ => quote!(#ty),
        }
    }

    /// The `let` of a value.
    pub(super) fn definition(&self, id: Id) -> TokenStream {
        let (node, variable) = (&self.p[id], name(id));
        let ty = self.type_of(node.repr);
        match &node.op {
            Op::Lanes if self.elemental => quote!(let #variable = __active;),
            Op::Lanes => quote!(let #variable = __step.lanes();),
            Op::Load(address) => self.load(id, address),
            Op::Row(address) => self.row(id, address),
            Op::Divisor => {
                let divisor = name(node.args[0]);
                quote!(let #variable = __vdsl::uniform::divisor(#divisor);)
            }
            Op::Call(callee, arguments) => {
                let (form, lanes, arguments) = (hidden("form", id.0), name(node.args[0]), tree(arguments));
                let (callee, indices) = (hidden("callee", *callee), node.args[1..].iter().map(|&index| name(index)));
                let prepared = if node.args.len() > 1 { quote!(#callee(#(#indices),*)) } else { quote!(*#callee) };
                let call = self.or_stop(quote!(#variable), quote!(__vdsl::call(#form, __step, #lanes, #arguments)));
                quote!(let #form = &#prepared; #call)
            }
            _ if node.repr.rate == Rate::Varying => {
                let value = self.weighted(id, self.vector(node));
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
            (node.args.iter().map(|&arg| name(arg)).collect_vec(), self.witness(node.repr.ty));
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
            Op::Input(input) => {
                let value = self.input(input);
                if self.p.types.anchor(node.repr.ty) == Anchor::Input(id) {
                    quote!(#witness.is(#value))
                } else {
                    quote!(#witness.adopt(#value))
                }
            }
            Op::Iteration => quote!(__step.iteration()),
            Op::Get(slot) => quote::ToTokens::into_token_stream(hidden("slot", slot.0)),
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
            Op::Lacks { path, depth } => {
                let result = name(node.args[0]);
                quote!(!#result.has(#path, #depth))
            }
            Op::LastLane => quote!(#first.last_lane()),
            Op::State(state) => {
                let state = hidden("state", *state);
                quote!(**#state)
            }
            Op::Extreme(fold) => {
                let fold = fold_type(*fold);
                quote!(__step.extreme::<#fold, _>(#(#args),*))
            }
            Op::Winner { last } => quote!(__step.winner::<_, #last>(#(#args),*)),
            Op::WinningValue => quote!(__step.winning_value(#(#args),*)),
            Op::Best(record) => {
                let record = hidden("record", *record);
                quote!(#record.value.0)
            }
            // Anything else runs as a vector of one lane.
            op => {
                let counted = matches!(op, Op::Counted(_));
                let args = args.iter().enumerate().map(|(k, arg)| {
                    if counted && k > 0 { quote!(#arg) } else { quote!(__vdsl::uniform::one_lane(#arg)) }
                });
                let value = self.method(node, &args.collect_vec());
                if matches!(op, Op::Test(_)) { quote!(#value.any()) } else { quote!(#value.lane(0)) }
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

    fn vector(&self, node: &Node) -> TokenStream {
        let args: Vec<TokenStream> =
            node.args.iter().map(|&arg| quote::ToTokens::into_token_stream(name(arg))).collect_vec();
        let (first, second, third) = (args.first(), args.get(1), args.get(2));
        let is = |k: usize, test: fn(&Op) -> bool| test(&self.p[node.args[k]].op);
        match &node.op {
            Op::Counter => quote!(__step.counter(#first)),
            Op::Ramp(stride) => quote!(__step.ramp_as(#first, #stride)),
            Op::Get(slot) if self.p.loop_masks.contains(slot) => {
                let slot = hidden("slot", slot.0);
                quote!(#slot.get())
            }
            Op::Get(slot) => quote::ToTokens::into_token_stream(hidden("slot", slot.0)),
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
            Op::Cast => match &self.p[node.args[0]].op {
                Op::Load(address) => self.cast_of_load(node.args[0], address),
                _ => quote!(#first.cast()),
            },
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
            Op::Cursor => quote!(__step.ranks(#first, #second)),
            Op::Scan(op) => {
                let fold = fold_type(*op);
                quote!(#first.scan::<#fold>())
            }
            Op::Returned(path) => quote!(#first.get_or(#path, __vdsl::Vector::zero(__b))),
            Op::Argument(path) => quote!(__arguments.get_or(#path, __vdsl::Vector::splat(__b, #first))),
            _ => self.method(node, &args),
        }
    }
}
