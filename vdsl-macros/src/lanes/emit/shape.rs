//! Describes the body to the runtime, which picks the lanes per step from it once the types are known.

use super::{Emitter, hidden};
use crate::lanes::ir::place::Projection;
use crate::lanes::ir::types::Ty;
use crate::lanes::ir::usage::WindowUsage;
use crate::lanes::ir::*;
use crate::lanes::lower::MATH;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

#[derive(Default)]
struct Tally {
    /// By the number of their type.
    operations: Vec<usize>,
    bitmasks: bool,
    costly: bool,
    diverges: bool,
    shuffled: bool,
    arithmetic: usize,
    lanewise: usize,
    extras: TokenStream,
}

impl Emitter<'_> {
    pub(super) fn shape(&self, hint: usize) -> TokenStream {
        let mut tally = Tally { operations: vec![0; self.p.types.count()], ..Tally::default() };
        self.p.walk(&self.p.block, &mut |statement| self.tally(statement, &mut tally));
        self.p.walk(&self.p.block, &mut |statement| self.weigh_against_scalar(statement, &mut tally));
        let operations = tally.operations.iter().enumerate().filter(|&(_, &count)| count != 0).map(|(ty, count)| {
            let ty = self.ty(Ty(ty));
            quote!(.with(#count, ::core::mem::size_of::<#ty>()))
        });
        let (reduced, extras) = (self.p.reductions.iter().map(|reduction| self.ty(reduction.ty)), tally.extras);
        let bitmasks = tally.bitmasks.then(|| quote!(.with_bitmasks()));
        let (arithmetic, lanewise) = (tally.arithmetic, tally.lanewise);
        let traits = [
            (tally.costly, quote!(COSTLY)),
            (tally.diverges, quote!(DIVERGES)),
            (tally.shuffled, quote!(SHUFFLED)),
            (!self.p.records.is_empty(), quote!(PICKS)),
            (self.usage.has_edges, quote!(EDGES)),
            (self.p.narrow_sums.iter().any(|(_, sum)| matches!(sum, NarrowSum::Count(_))), quote!(PAUSES)),
            (self.usage.has_effects, quote!(EFFECTS)),
            (self.usage.accumulates, quote!(ACCUMULATES)),
            (self.usage.windows.iter().any(WindowUsage::is_in_place), quote!(IN_PLACE)),
        ];
        let traits = traits.into_iter().filter_map(|(holds, name)| holds.then_some(name));
        quote! {
            __vdsl::Shape::EMPTY #(#operations)* #(.with_reduction::<#reduced>())* #extras #bitmasks .with_hint(#hint)
                .with_work(#arithmetic, #lanewise).with_traits(0 #(| __vdsl::traits::#traits)*)
        }
    }

    fn uses_bitmasks(&self, address: &Address) -> bool {
        let stride = match &address.index {
            Index::Uniform(_) => return false,
            Index::Each(_) | Index::Packed(..) | Index::Repeated(..) | Index::Stepped(..) => return true,
            Index::Window(window, _) => &self.p.windows[*window].stride,
            Index::Strided(_, stride, _) => stride,
        };
        address.part.is_some() || !matches!(stride, Stride::Literal(1..=4) | Stride::Backwards)
    }

    /// Whether the address is surely inside an element. One whose type the macro cannot see is most often a lane.
    fn is_part(&self, address: &Address) -> bool {
        address.part.is_some() && self.leaf(address).is_none()
    }

    /// About how many operations an access takes.
    fn weight(&self, address: &Address, is_load: bool) -> usize {
        match address.index {
            _ if matches!(self.leaf(address), Some((_, 1..))) => 0,
            Index::Each(_) | Index::Stepped(..) if is_load => 12,
            Index::Window(window, _) if !matches!(self.p.windows[window].stride, Stride::Literal(1)) => 2,
            _ => 1 + self.is_part(address) as usize,
        }
    }

    /// Counts what vectors gain on, and what they lose on, in halves of an operation.
    fn weigh_against_scalar(&self, statement: &Stmt, tally: &mut Tally) {
        let (address, ty, cost) = match statement {
            Stmt::Let(id) if self.live.nodes[id.0] && self.p.varies(*id) => match &self.p[*id].op {
                Op::Load(address) => (address, self.p.ty(*id), 1),
                Op::Compare(_) | Op::Test(_) | Op::CastBelow | Op::Bits(_) => return tally.diverges = true,
                Op::ToMask if self.p[*id].args[0] != Program::LANES => return tally.diverges = true,
                Op::Lanes | Op::Get(_) | Op::Splat | Op::ToMask | Op::Retype | Op::Select => return,
                _ => return tally.arithmetic += 2,
            },
            Stmt::Effect(Effect::Store(address, value) | Effect::Update { address, operand: value, .. }, _) => {
                (address, self.p.ty(*value), 4)
            }
            _ => return,
        };
        tally.shuffled |= match &address.index {
            Index::Window(window, _) => matches!(self.p.windows[*window].stride, Stride::Backwards),
            index => matches!(index, Index::Repeated(..) | Index::Stepped(..)),
        };
        match (&address.index, address.source) {
            _ if matches!(self.leaf(address), Some((_, 1..))) => {}
            // The scalar form steps a pointer where vectors multiply 64-bit lanes.
            (Index::Each(index), _) if self.p.is_linear(*index, 4) => tally.lanewise += cost + 6,
            (Index::Stepped(..), _) => tally.lanewise += cost + 2,
            // A gather keeps up with the scalar form.
            (Index::Each(_), _) if cost > 1 || self.is_part(address) => tally.lanewise += cost.max(2),
            (Index::Each(index), Source::Slice(slice)) if !self.p.follows_counter(*index, 0) => {
                let (element, extent) = (hidden("E", slice), hidden("X", slice));
                tally.extras.extend(self.p.slices[slice].table.then(|| quote!(.with_gather::<#element, #extent>())));
            }
            (Index::Window(window, _), Source::Slice(slice)) if !self.usage.windows[*window].contiguous => {
                let stride = match self.p.windows[*window].stride {
                    Stride::Literal(stride) => quote!(#stride),
                    Stride::Backwards => quote!(1),
                    Stride::Named(number) => hidden("S", number).into_token_stream(),
                };
                let (element, ty) = (hidden("E", slice), self.ty(ty));
                tally.extras.extend(quote!(.with_stride::<#element, #ty>(#stride, #cost)));
                let path = address.part.as_ref().map_or(&[][..], |(part, _)| &self.p.parts[*part].path);
                if cost > 1 && path.iter().any(|step| matches!(step, Projection::Field(_))) {
                    // Rewriting the whole struct takes about as long as storing wide lanes one by one.
                    tally.extras.extend(quote!(.with_work(0, 2 * (::core::mem::size_of::<#ty>() >= 4) as usize)));
                }
            }
            _ => {}
        }
    }

    /// Notes an operation that is slow if its lanes turn out to be 64-bit integers.
    fn tally_emulation(&self, id: Id, tally: &mut Tally) {
        let (node, ty) = (&self.p[id], self.ty(self.p.ty(id)));
        tally.extras.extend(match node.op {
            Op::Binary(Binary::Mul) => quote!(.with_products::<#ty>(1)),
            Op::Binary(Binary::Div | Binary::Rem) if self.p.as_integer(node.args[1]).is_none() => {
                quote!(.with_products::<#ty>(3).with_slow_longs::<#ty>())
            }
            Op::Binary(Binary::Div | Binary::Rem) => quote!(.with_products::<#ty>(3)),
            Op::Scan(_) => quote!(.with_slow_longs::<#ty>()),
            Op::Cast => {
                let from = self.ty(self.p.ty(node.args[0]));
                quote!(.with_cast::<#from, #ty>())
            }
            _ => return,
        });
    }

    fn tally(&self, statement: &Stmt, tally: &mut Tally) {
        let mut count = |ty: Ty, weight: usize| tally.operations[self.p.types.root(ty).0] += weight;
        match statement {
            Stmt::Let(id) if self.live.nodes[id.0] && self.p.varies(*id) => {
                let (op, ty) = (&self.p[*id].op, self.p[*id].repr.mask.unwrap_or(self.p.ty(*id)));
                match op {
                    Op::Lanes | Op::Get(_) | Op::Splat | Op::ToMask | Op::Retype | Op::Pin => {}
                    Op::Call(callee, _) => {
                        let callee = hidden("F", *callee);
                        tally.extras.extend(quote!(.and(<#callee as __vdsl::Elemental>::SHAPE)));
                    }
                    Op::Method(name) if MATH.contains(name) => count(ty, 4),
                    Op::Load(address) => count(ty, self.weight(address, true)),
                    _ => count(ty, 1),
                }
                self.tally_emulation(*id, tally);
                tally.costly |= match op {
                    Op::Method(name) => MATH.contains(name),
                    Op::Binary(Binary::Div | Binary::Rem) => self.p.as_integer(self.p[*id].args[1]).is_none(),
                    _ => false,
                };
                tally.bitmasks |= match op {
                    Op::Load(address) => self.uses_bitmasks(address),
                    _ => matches!(op, Op::RampBelow { .. }),
                };
            }
            Stmt::Loop(body) => {
                tally.costly = true;
                let pressure = self.p.pressure(body, &self.live);
                tally.extras.extend(pressure.map(|(carried, live)| quote!(.with_divergent_loop(#carried, #live))));
            }
            Stmt::Check(address, _) => tally.bitmasks |= self.uses_bitmasks(address),
            Stmt::Effect(Effect::Store(address, value), _) => {
                count(self.p.ty(*value), self.weight(address, false));
                tally.bitmasks |= self.uses_bitmasks(address);
            }
            Stmt::Effect(Effect::Push(_, leaves) | Effect::Latest(_, leaves), _) => {
                for &leaf in leaves {
                    count(self.p.ty(leaf), (self.p.varies(leaf) && self.live.nodes[leaf.0]) as usize);
                }
                tally.bitmasks = true;
            }
            Stmt::Effect(..) => tally.bitmasks = true,
            Stmt::Reduce { reduction, term, lanes } => {
                let (total, name) = (self.p.reductions[*reduction].ty, |id: &Id| self.ty(self.p.ty(*id)));
                if self.p.reductions[*reduction].fold == Binary::Mul {
                    let total = self.ty(total);
                    tally.extras.extend(quote!(.with_slow_longs::<#total>()));
                }
                let bytes = match (term, self.ty(total)) {
                    (Term::Lanes(_) | Term::Fused(..), _) => return count(total, 1),
                    (Term::Count(_), _) => return count(self.p.width(*lanes), 1),
                    (Term::Widened(_, a) | Term::AbsDiff(_, a, _), total) => {
                        let a = name(a);
                        quote!(__vdsl::byte_sum_size::<#a, #total>())
                    }
                    (Term::Product(_, a, b), total) => {
                        let (a, b) = (name(a), name(b));
                        quote!(__vdsl::pair_sum_size::<#a, #b, #total>())
                    }
                };
                tally.extras.extend(quote!(.with(2, #bytes)));
            }
            _ => {}
        }
    }
}
