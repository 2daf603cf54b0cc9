//! The values of a flow or a program. They are numbered as they are met, so that one which is not shown moves no other.

use super::{comparison, list, operator, when, word};
use crate::lanes::ir::flow::{Given, Proof};
use crate::lanes::ir::place::{Place, Projection, member_name};
use crate::lanes::ir::types::Key;
use crate::lanes::ir::*;
use crate::syntax::{push_new, quoted};
use std::cell::RefCell;

pub struct Printer<'a> {
    values: &'a dyn Values,
    /// For the names of slices.
    program: Option<&'a Program>,
    met: RefCell<Vec<Id>>,
}

impl<'a> Printer<'a> {
    pub fn new(values: &'a dyn Values, program: Option<&'a Program>) -> Self {
        Self { values, program, met: RefCell::default() }
    }

    /// Whether a value is written out wherever it is used.
    pub fn is_inline(&self, id: Id) -> bool {
        match self.values.op(id) {
            Op::Integer(_) | Op::Float(..) | Op::ArrayLength(_) | Op::Lanes | Op::Iteration => true,
            Op::Splat => self.is_inline(self.values.args(id)[0]),
            Op::Input(input) => input.place().is_none_or(|place| place.indices().is_empty()),
            _ => false,
        }
    }

    pub fn name(&self, id: Id) -> String {
        if self.is_inline(id) {
            return self.operation(id);
        }
        let mut met = self.met.borrow_mut();
        push_new(&mut met, id);
        format!("v{}", met.iter().take_while(|&&earlier| earlier != id).count())
    }

    pub fn names(&self, ids: &[Id]) -> String {
        list(ids, |&id| self.name(id))
    }

    pub fn definition(&self, id: Id) -> String {
        let operation = self.operation(id);
        match self.values.op(id) {
            Op::Store(_) | Op::Push(_) | Op::Check(_) => operation,
            _ => format!("{} = {operation}", self.name(id)),
        }
    }

    pub fn place(&self, place: &Place) -> String {
        self.path(quoted(&place.root.tokens), &place.path)
    }

    fn path(&self, root: String, path: &[Projection]) -> String {
        path.iter().fold(root, |text, step| match step {
            Projection::Field(member) => format!("{text}.{}", member_name(member)),
            Projection::Deref => text + ".*",
            Projection::Index(index) => format!("{text}[{}]", self.name(*index)),
        })
    }

    pub fn address(&self, address: &Address) -> String {
        let p = self.program.expect("only a program has addresses");
        let source = match address.source {
            Source::Slice(slice) => self.place(&p.slices[slice].place),
            Source::Row(row) => self.name(row),
        };
        let index = match address.index {
            Index::Uniform(id) => format!("uniform {}", self.name(id)),
            Index::Window(window, offset) => format!("w{window} + {offset}"),
            Index::Strided(id, stride, offset) => format!("from {} by {} + {offset}", self.name(id), word(stride)),
            Index::Each(id) => format!("each {}", self.name(id)),
            Index::Packed(position, lanes) => format!("packed {}", self.names(&[position, lanes])),
            Index::Repeated(first, divisor) => format!("repeated {} / {divisor}", self.name(first)),
            Index::Stepped(first, stride) => format!("stepped {}", self.names(&[first, stride])),
        };
        let route = match address.route {
            Route::Own => String::new(),
            Route::Scaled(Scaled { first, stride, shift, plus }) => {
                format!(", scaled {} >> {shift} + {}", self.names(&[first, stride]), self.name(plus))
            }
            Route::Fields(tile) => format!(", tile {}", self.name(tile)),
            Route::Tile { tile, key } => format!(", tile {} at {}", self.name(tile), self.name(key)),
        };
        self.path(
            format!("{source}[{index}{route}]"),
            address.part.as_ref().map_or(&[], |(part, _)| &p.parts[*part].path),
        )
    }

    pub fn proof(&self, proof: &Proof) -> String {
        let claim = match proof {
            Proof::Code(code) | Proof::Constant(code, ..) | Proof::Unrolled(code, _) => quoted(code),
            Proof::Field(place) => format!("{} is a plain field", self.place(place)),
            Proof::Shape(place, pattern) => format!("{} matches {}", self.place(place), quoted(pattern)),
            Proof::Short(_, most, _) => format!("an array has at most {most} elements"),
            Proof::Ordinal(..) => "a value is a number or a char".into(),
            Proof::Integer(_, why, _) => format!("what is {why} is an integer"),
        };
        format!("proves {claim}")
    }

    fn operation(&self, id: Id) -> String {
        let (op, args) = (self.values.op(id), self.values.args(id));
        let (arg, ty) = (|k: usize| self.name(args[k]), self.values.types().primitive(self.values.ty(id)));
        let function = match op {
            Op::Integer(value) if ty == Some("bool") => return word(*value != 0),
            Op::Integer(value) => return word(value),
            Op::Float(_, bits) => return word(f64::from_bits(*bits)),
            Op::Input(Input::Value(place)) => return self.place(place),
            Op::Input(Input::Missing(place)) => return format!("missing({})", self.place(place)),
            Op::Input(Input::Length(place)) | Op::Length(place) => return format!("len({})", self.place(place)),
            Op::Input(Input::Around(before, place, after)) => return format!("{before}{}{after}", self.place(place)),
            Op::Input(Input::Code(code)) => return quoted(code),
            Op::Input(Input::Bound(place, _, name)) => return format!("{name} of {}", self.place(place)),
            Op::Input(Input::Given(place, _)) => return format!("given({})", self.place(place)),
            Op::Get(slot) => return format!("s{}", slot.0),
            Op::Neg => return format!("-{}", arg(0)),
            Op::Not => return format!("!{}", arg(0)),
            Op::Binary(op) => return format!("{} {} {}", arg(0), operator(*op), arg(1)),
            Op::Compare(op) => return format!("{} {} {}", arg(0), comparison(*op), arg(1)),
            Op::Cast => return format!("{} as {}", arg(0), ty.unwrap_or("_")),
            Op::Field(k) => return format!("{}.{}", arg(0), key(k)),
            Op::Element => return format!("{}[{}]", arg(0), arg(1)),
            Op::Read(place) => return format!("read {}", self.place(place)),
            Op::Check(place) => return format!("check {}", self.place(place)),
            Op::Best(place) => return format!("best {}", self.place(place)),
            Op::BeforeStep(place) => return format!("{} before the step", self.place(place)),
            Op::Store(store) => return format!("store {} = {}", self.place(&store.place), arg(0)),
            Op::Push(vec) => return format!("push {}, {}", self.place(vec), arg(0)),
            Op::Invoke(call) => {
                let arguments = list(&call.arguments, |argument| match (&argument.lanes, &argument.given) {
                    (Some((_, leaves)), _) => format!("lanes({})", self.names(leaves)),
                    (None, given) => match given.as_ref().and_then(Given::place) {
                        Some(place) => format!("shared({})", self.place(place)),
                        None => quoted(&argument.tokens),
                    },
                });
                return format!("call {}({arguments})", call.target.name());
            }
            Op::Lanes => return "lanes".into(),
            Op::Iteration => return "iteration".into(),
            Op::Load(address) => return format!("load {} in {}", self.address(address), arg(0)),
            Op::Row(address) => return format!("row {} in {}", self.address(address), arg(0)),
            Op::Bits(address) => return format!("bits {}", self.address(address)),

            Op::Method(name) | Op::Counted(name) | Op::Test(name) | Op::Scalar(name) => name.to_string(),
            Op::Counter { wraps } => format!("{}counter", when(*wraps, "wrapping_")),
            Op::Byte(k) => format!("byte{k}"),
            Op::WithField(k) => format!("with_field<{}>", key(k)),
            Op::Build(code) => format!("build<{}>", quoted(code)),
            Op::Argument(k) => format!("argument{k}"),
            Op::Improve { fold, last, .. } => format!("improve_{}{}", word(fold), when(*last, "_or_tie")),
            Op::Ramp(stride) => format!("ramp<{stride}>"),
            Op::Phase { period, .. } => format!("phase<{period}>"),
            Op::RampBelow { or_equal } => format!("ramp_below{}", when(*or_equal, "_or_equal")),
            Op::Recent(k) => format!("recent{k}"),
            Op::State(k) => format!("state{k}"),
            Op::Scan(fold) => format!("scan_{}", word(fold.op)),
            Op::Identity(op) => format!("identity_{}", word(op)),
            Op::Mix(how) => word(how),
            Op::OfStep(name) | Op::Meets(name) => name.to_string(),
            Op::BestSoFar(k) => format!("best_so_far{k}"),
            Op::Extreme(fold) => format!("extreme_{}", word(fold)),
            Op::Winner { last } => format!("{}winner", when(*last, "last_")),
            Op::Call(k, _) => format!("call {}", self.program.map_or(word(k), |p| p.callees[*k].target.name())),
            Op::Tile(Tiling { span, .. }) => span.map_or("row_tile".into(), |span| format!("tile<{span}>")),
            Op::FieldTile => "field_tile".into(),
            Op::Joined => "joined".into(),
            Op::Funnel(_) => "funnel".into(),
            Op::Same => "same".into(),
            Op::Select => "select".into(),
            Op::Retype => "retype".into(),
            Op::WithElement => "with_element".into(),
            Op::Repeat => "repeat".into(),
            Op::Bytes => "bytes".into(),
            Op::ArrayLength(_) => "array_length".into(),
            Op::Pack => "pack".into(),
            Op::Returned(k) => format!("returned{k}"),
            Op::Blank(_) => "blank".into(),
            Op::IsVariant(k) => format!("is_variant{k}"),
            Op::OrCopied(_) => "or_copied".into(),
            Op::AsLane => "as_lane".into(),
            Op::OfLanes(_) => "of_lanes".into(),
            Op::IsBuiltin => "is_builtin".into(),
            Op::First(k) => format!("first{k}"),
            Op::Line(_) => "line".into(),
            Op::HasStride(_, stride) => format!("has_stride<{stride}>"),
            Op::StaysExact(_) => "stays_exact".into(),
            Op::Position => "position".into(),
            Op::InChunk => "in_chunk".into(),
            Op::Exists(_) => "exists".into(),
            Op::Shared(_) => "shared".into(),
            Op::CastThrough(_) => "cast_through".into(),
            Op::CastBelow => "cast_below".into(),
            Op::Increment => "increment".into(),
            Op::SaturatingCast => "saturating_cast".into(),
            Op::Divisor => "divisor".into(),
            Op::Splat => "splat".into(),
            Op::ToMask => "to_mask".into(),
            Op::FromMask => "from_mask".into(),
            Op::Any => "any".into(),
            Op::Pin => "pin".into(),
            Op::RowLength => "row_length".into(),
            Op::Previous => "previous".into(),
            Op::Resumed => "resumed".into(),
            Op::LastLane => "last_lane".into(),
            Op::CountLanes => "count_lanes".into(),
            Op::WinningValue => "winning_value".into(),
        };
        format!("{function}({})", self.names(args))
    }
}

fn key(key: &Key) -> String {
    match key {
        Key::Element => "element".into(),
        Key::Field(member) => member_name(member),
        Key::Variant(variant, member) => format!("variant{variant}.{}", member_name(member)),
        Key::Optional(k) => ["present", "value", "error"][*k].into(),
    }
}
