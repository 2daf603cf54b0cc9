//! Expressions and statements. Only what is listed here is accepted.

use super::frames::FrameKind;
use super::unseen::is_variant;
use super::value::{Constructor, MAX_ARRAY, Value};
use super::{Lowering, refuse, site};
use crate::collections::Collect;
use crate::lanes::desugar::macro_name;
use crate::lanes::ir::place::{Place, Projection, Root};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Binary, Compare, Id, Input, Op};
use crate::syntax::{hygienic_name, integer_literal, is_constant_path, lanes_call, primitive_name, unwrapped};
use quote::{ToTokens, quote};
use std::rc::Rc;
use syn::{BinOp, Block, Expr, ExprBinary, ExprCast, ExprIndex, Lit, Local, RangeLimits, Result, Stmt, UnOp};

/// The operator, and whether it is the assigning form.
pub fn operator(op: &BinOp) -> Option<(Binary, bool)> {
    macro_rules! table {
        ($($plain:ident $assigning:ident $ir:ident),*) => {
            match op {
                $(BinOp::$plain(_) => Some((Binary::$ir, false)), BinOp::$assigning(_) => Some((Binary::$ir, true)),)*
                _ => None,
            }
        };
    }
    table!(
        Add AddAssign Add, Sub SubAssign Sub, Mul MulAssign Mul, Div DivAssign Div, Rem RemAssign Rem,
        BitAnd BitAndAssign And, BitOr BitOrAssign Or, BitXor BitXorAssign Xor, Shl ShlAssign Shl, Shr ShrAssign Shr
    )
}

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &Block) -> Result<Value> {
        let (names, leaving) = (self.names.len(), self.leaving_suffix(block));
        let mut value = Value::unit();
        for (k, statement) in block.stmts.iter().enumerate() {
            if self.dead {
                break;
            }
            self.note_statement(block);
            value = match statement {
                _ if leaving == Some(k) => self.exit(),
                Stmt::Local(local) => self.local(local).map(|()| Value::unit())?,
                Stmt::Expr(expr, None) => self.eval(expr)?,
                Stmt::Expr(expr, Some(_)) => self.eval(expr).map(|_| Value::unit())?,
                _ => return refuse(statement, "declare this item before the loop, or directly in the loop's body"),
            };
        }
        self.names.truncate(names);
        Ok(if self.dead { Value::Never } else { value })
    }

    pub(super) fn local(&mut self, local: &Local) -> Result<()> {
        let Some(init) = &local.init else {
            let pattern = if let syn::Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
            let names =
                if let syn::Pat::Tuple(tuple) = pattern { tuple.elems.iter().collect_vec() } else { vec![pattern] };
            for name in names {
                let unset = self.unset(site(name), self.frames.len() - 1);
                self.bind(name, unset)?;
            }
            return Ok(());
        };
        let value = self.eval(&init.expr)?;
        let Some((_, otherwise)) = &init.diverge else { return self.bind(&local.pat, value) };
        let names = self.names.len();
        let matches = self.test_pattern(&local.pat, value)?;
        let (bound, fails) = (self.names.split_off(names), self.p.not(matches));
        self.branch(fails, &mut |l| l.eval(otherwise), &mut |_| Ok(Value::unit()), otherwise, site(local) + 4)?;
        self.names.extend(bound);
        Ok(())
    }

    /// An expression of a lane type.
    pub(super) fn scalar(&mut self, expr: &Expr) -> Result<Id> {
        let value = self.eval(expr)?;
        self.leaf(value, expr)
    }

    pub(super) fn eval(&mut self, expr: &Expr) -> Result<Value> {
        let place = self.place(expr)?;
        let mut value = self.read(place, expr)?;
        match &mut value {
            Value::Leaf(id) => self.p.types.offer(self.p.ty(*id), Anchor::Expr(site(expr))),
            Value::Bundled(bundled) => bundled.site = bundled.site.or(Some(site(expr))),
            _ => {}
        }
        Ok(value)
    }

    /// What an expression names, without reading it.
    pub(super) fn place(&mut self, expr: &Expr) -> Result<Value> {
        if let Some(literal) = self.try_literal(expr, None)? {
            self.marks.verbatim.insert(site(expr));
            self.p.types.offer(self.p.ty(literal), Anchor::Expr(site(expr)));
            return Ok(Value::Leaf(literal));
        }
        match expr {
            Expr::Paren(inner) => self.place(&inner.expr),
            Expr::Group(inner) => self.place(&inner.expr),
            Expr::Path(path) => {
                let value = self.path(path);
                if matches!(&value, Value::Place(place) if place.path.is_empty() && is_variant(&place.root.name)) {
                    self.marks.variants.insert(site(expr));
                }
                Ok(value)
            }
            Expr::Field(field) => {
                let base = self.place(&field.base)?;
                self.field(base, &field.member, expr)
            }
            Expr::Index(index) => self.index_expr(index, expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let base = self.place(&unary.expr)?;
                Ok(self.deref(base, expr))
            }
            Expr::Lit(literal) if matches!(literal.lit, Lit::ByteStr(_)) => {
                Ok(outer(expr, expr.to_token_stream().to_string(), true, None))
            }
            Expr::Binary(binary) => self.binary(binary, expr),
            _ => {
                let value = match self.try_exit(expr) {
                    Some(never) => never,
                    None => self.temporary(expr)?,
                };
                if let Value::Leaf(id) = value {
                    self.p.types.offer(self.p.ty(id), Anchor::Expr(site(expr)));
                }
                Ok(value)
            }
        }
    }

    fn path(&mut self, path: &syn::ExprPath) -> Value {
        match path.path.get_ident().filter(|_| path.qself.is_none()) {
            Some(name) => self.look_up(name).unwrap_or_else(|| {
                // A constant's name has no hygiene: it is the same inside a `macro_rules!` as in its arguments.
                let is_item = is_constant_path(path) && !self.declared.contains(name);
                let key = if is_item { name.to_string() } else { hygienic_name(name) };
                outer(path, key, is_constant_path(path), self.declared.type_of(name).cloned())
            }),
            None => outer(path, path.to_token_stream().to_string(), is_constant_path(path), None),
        }
    }

    fn temporary(&mut self, expr: &Expr) -> Result<Value> {
        match expr {
            Expr::Array(array) if array.elems.len() <= MAX_ARRAY => self.list(Constructor::Array, &array.elems),
            Expr::Tuple(tuple) => self.list(Constructor::Tuple, &tuple.elems),
            Expr::Repeat(repeat) => match integer_literal(&repeat.len) {
                Some(len) if len > MAX_ARRAY as i128 => refuse(expr, unsupported(expr)),
                Some(len) => Ok(Value::list(Constructor::Array, vec![self.eval(&repeat.expr)?; len as usize])),
                None => self.padded_repeat(repeat, expr),
            },
            Expr::Struct(literal) => {
                let fields = literal.fields.iter().map(|field| Ok((field.member.clone(), self.eval(&field.expr)?)));
                let fields = fields.try_collect_vec()?;
                match literal.dot2_token {
                    Some(_) => self.struct_update(literal, fields),
                    None => Ok(Value::Group(Constructor::Named(literal.path.clone()), fields)),
                }
            }
            Expr::Reference(reference) => {
                let target = self.place(&reference.expr)?;
                if let Value::Place(place) = &target {
                    self.check_place(place);
                }
                Ok(target.reference())
            }
            Expr::Unary(unary) => {
                let operand = self.scalar(&unary.expr)?;
                Ok(Value::Leaf(if matches!(unary.op, UnOp::Not(_)) {
                    self.p.not(operand)
                } else {
                    self.p.neg(operand)
                }))
            }
            Expr::Cast(cast) => self.cast(cast, expr),
            Expr::Assign(assign) => self.assign(&assign.left, &assign.right, expr).map(|()| Value::unit()),
            Expr::MethodCall(call) => self.method_call(call, expr),
            Expr::Call(call) => self.call(call, expr),
            Expr::If(branch) => self.if_expr(branch),
            Expr::Match(choice) => self.match_expr(choice),
            Expr::Block(block) => match &block.label {
                Some(label) => self.labelled(Some(&label.name), &block.block),
                None => self.block(&block.block),
            },
            Expr::ForLoop(inner) if lanes_call(&inner.expr).is_some() => refuse(
                &inner.expr,
                "a lane loop cannot be inside another, or in an elemental function; remove this `lanes(..)`",
            ),
            Expr::ForLoop(inner) => self.for_loop(inner),
            Expr::While(inner) => self.while_loop(inner),
            Expr::Loop(inner) => self.plain_loop(inner.label.as_ref(), &inner.body),
            Expr::Break(_) | Expr::Continue(_) | Expr::Return(_) => self.jump_expr(expr),
            Expr::Const(_) => Ok(Value::Leaf(self.constant_code(expr, None))),
            Expr::Macro(call) if macro_name(&call.mac) == "cfg" => {
                Ok(Value::Leaf(self.constant_code(expr, Some(Ty::BOOL))))
            }
            _ => refuse(expr, unsupported(expr)),
        }
    }

    /// An expression that is evaluated before the loop, as it is.
    pub(super) fn constant_code(&mut self, expr: &Expr, ty: Option<Ty>) -> Id {
        self.marks.verbatim.insert(site(expr));
        self.p.input(Input::Code(expr.to_token_stream()), site(expr), ty)
    }

    pub(super) fn list<'e>(
        &mut self,
        constructor: Constructor,
        items: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Value> {
        Ok(Value::list(constructor, items.into_iter().map(|item| self.eval(item)).try_collect_vec()?))
    }

    pub(super) fn labelled(&mut self, label: Option<&syn::Lifetime>, block: &Block) -> Result<Value> {
        let checkpoint = self.variables.checkpoint();
        self.enter(FrameKind::Block, site(block) + 3, label);
        let value = self.block(block)?;
        let value = self.join(value, &block)?;
        self.variables.rejoin(&checkpoint);
        Ok(value)
    }

    fn jump_expr(&mut self, expr: &Expr) -> Result<Value> {
        let (target, value) = match expr {
            Expr::Break(jump) => (self.jump_target(jump.label.as_ref(), true), jump.expr.as_deref()),
            Expr::Continue(jump) => (self.jump_target(jump.label.as_ref(), false), None),
            Expr::Return(jump) => (self.function.map(|_| 1), jump.expr.as_deref()),
            _ => (None, None),
        };
        let Some(target) = target else {
            return refuse(expr, "the value that leaves the loop cannot itself `continue` it; test for that first");
        };
        let value = value.map_or(Ok(Value::unit()), |value| self.eval(value))?;
        self.jump(target, value, expr)
    }

    /// A literal, negated or not. `like` is its type where that is known.
    pub(super) fn try_literal(&mut self, expr: &Expr, like: Option<Ty>) -> Result<Option<Id>> {
        let (literal, sign) = match expr {
            Expr::Lit(literal) => (&literal.lit, 1),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match unwrapped(&unary.expr) {
                Expr::Lit(literal) => (&literal.lit, -1),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        let float = |digits: &str| {
            let (single, double) =
                (digits.parse::<f32>().unwrap_or_default(), digits.parse::<f64>().unwrap_or_default());
            Op::Float((single * sign as f32).to_bits(), (double * sign as f64).to_bits())
        };
        let op = match literal {
            Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits()),
            Lit::Int(int) => Op::Integer(int.base10_parse::<i128>()? * sign),
            Lit::Float(number) => float(number.base10_digits()),
            Lit::Bool(truth) => return Ok(Some(self.p.boolean(truth.value))),
            Lit::Byte(byte) => return Ok(Some(self.p.integer(byte.value() as i128, Ty::U8))),
            Lit::ByteStr(_) if like.is_none() => return Ok(None),
            _ => {
                return refuse(
                    expr,
                    "a lane loop has numbers and `bool`s, and no text; for a character write a byte, as in `b'a'`",
                );
            }
        };
        let ty = match (literal.suffix(), like) {
            ("", Some(ty)) => return Ok(Some(self.p.literal(op, ty, (expr.to_token_stream().to_string(), ty)))),
            ("", None) => self.p.types.fresh(Anchor::Pending),
            (suffix, _) => match Ty::named(suffix) {
                Some(ty) => ty,
                None => return refuse(expr, format!("`{suffix}` is not a lane type; lanes have at most 64 bits")),
            },
        };
        let text = if like.is_some() { expr.to_token_stream().to_string() } else { String::new() };
        Ok(Some(self.p.literal(op, ty, (site(expr), text))))
    }

    fn index_expr(&mut self, index: &ExprIndex, at: &Expr) -> Result<Value> {
        let base = self.place(&index.expr)?;
        let Expr::Range(range) = unwrapped(&index.index) else {
            let position = match self.eval(&index.index)? {
                Value::Cursor(state, cast, _) => self.cursor_index(state, cast),
                position => self.leaf(position, &index.index)?,
            };
            return self.index(base, position, at);
        };
        let (len, zero, one) =
            (self.length(base.clone(), at)?, self.p.integer(0, Ty::USIZE), self.p.integer(1, Ty::USIZE));
        let start = range.start.as_deref().map_or(Ok(zero), |start| self.scalar(start))?;
        let mut end = range.end.as_deref().map_or(Ok(len), |end| self.scalar(end))?;
        let inclusive = matches!(range.limits, RangeLimits::Closed(_));
        let too_long = self.p.compare(if inclusive { Compare::Le } else { Compare::Lt }, len, end);
        self.leave_if(too_long);
        if inclusive {
            end = self.p.binary(Binary::Add, end, one);
        }
        let backwards = self.p.compare(Compare::Lt, end, start);
        self.leave_if(backwards);
        let mut count = self.p.binary(Binary::Sub, end, start);
        if let Some(uniform) =
            self.p.polynomial(count).filter(|count| count.stride().as_constant() == Some(0) && count.casts.is_empty())
        {
            count = self.p.evaluate(&uniform);
        }
        self.view(base, start, count, false, at)
    }

    fn cast(&mut self, cast: &ExprCast, at: &Expr) -> Result<Value> {
        let name = primitive_name(&cast.ty);
        if let Some(name @ ("char" | "i128" | "u128")) = name.as_deref() {
            return refuse(
                &cast.ty,
                format!("`{name}` is not a lane type; lanes hold integers of up to 64 bits, floats and `bool`"),
            );
        }
        let primitive = name.and_then(|name| Ty::named(&name));
        // A cast tells a literal its type, which nothing that is put around the literal may disturb.
        if is_literal(&cast.expr) {
            return Ok(Value::Leaf(self.constant_code(at, primitive)));
        }
        let operand = self.eval(&cast.expr)?;
        if let (Value::Cursor(state, _, tokens), Some(Ty::USIZE)) = (&operand, primitive) {
            return Ok(Value::Cursor(*state, true, tokens.clone()));
        }
        if let Value::Read(place, _) = &operand
            && place.indices().is_empty()
        {
            // It may be an enum or a `char`.
            let (ty, key) = (&cast.ty, self.p.key(place));
            if !matches!(**ty, syn::Type::Infer(_)) {
                self.note_whole_read(place);
                let input = Input::Around(quote!(), place.clone(), quote!(as #ty));
                return Ok(Value::Leaf(self.p.input(input, (key, quote!(#ty).to_string()), primitive)));
            }
        }
        let operand = self.leaf(operand, &cast.expr)?;
        let ty = primitive.unwrap_or_else(|| self.p.types.fresh(Anchor::Expr(site(at))));
        Ok(Value::Leaf(self.p.cast(operand, ty)))
    }

    fn binary(&mut self, binary: &ExprBinary, at: &Expr) -> Result<Value> {
        let (left, right) = (&*binary.left, &*binary.right);
        Ok(Value::Leaf(match (operator(&binary.op), &binary.op) {
            (Some((op, true)), _) => return self.compound_assign(op, left, right, at).map(|()| Value::unit()),
            (Some((op, false)), _) => {
                let (a, b) = (self.scalar(left)?, self.scalar(right)?);
                self.checked(op, a, b)
            }
            (None, BinOp::And(_)) => self.condition(at)?,
            (None, BinOp::Or(_)) => {
                let first = self.scalar(left)?;
                return self.or_else(first, right);
            }
            (None, _) => self.comparison(binary)?,
        }))
    }

    fn comparison(&mut self, binary: &ExprBinary) -> Result<Id> {
        let (left, right) = (self.eval(&binary.left)?, self.eval(&binary.right)?);
        if let BinOp::Eq(_) | BinOp::Ne(_) = binary.op {
            let (left, right) = (self.contents(left, &binary.left)?, self.contents(right, &binary.right)?);
            if [&left, &right]
                .iter()
                .any(|side| matches!(side, Value::Group(Constructor::Named(_) | Constructor::Record(_), _)))
            {
                return refuse(binary, "`==` on a struct or an enum could have side effects; compare the fields");
            }
            let absent = match (&left, &right) {
                (Value::Group(Constructor::Padded(padded), _), _)
                | (_, Value::Group(Constructor::Padded(padded), _)) => self.absent_leaves(*padded),
                _ => Vec::new(),
            };
            let (mut absent, mut all) = (absent.into_iter(), None);
            self.zip(left, right, binary, &mut |l, a, b| {
                let equal = l.p.compare(Compare::Eq, a?, b?);
                let equal = absent.next().map_or(equal, |absent| l.p.or(equal, absent));
                all = Some(all.map_or(equal, |all| l.p.and(all, equal)));
                all
            })?;
            let all = all.unwrap_or_else(|| self.p.boolean(true));
            return Ok(if matches!(binary.op, BinOp::Eq(_)) { all } else { self.p.not(all) });
        }
        let (a, b) = (self.leaf(left, &binary.left)?, self.leaf(right, &binary.right)?);
        Ok(match binary.op {
            BinOp::Lt(_) => self.p.compare(Compare::Lt, a, b),
            BinOp::Le(_) => self.p.compare(Compare::Le, a, b),
            BinOp::Gt(_) => self.p.compare(Compare::Lt, b, a),
            _ => self.p.compare(Compare::Le, b, a),
        })
    }

    /// An operator, with the test for a division that panics.
    pub(super) fn checked(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let harmless = matches!(self.p[b].op, Op::Float(..))
            || self.p.as_integer(b).is_some_and(|divisor| divisor != 0 && divisor != -1);
        if matches!(op, Binary::Div | Binary::Rem) && !harmless {
            self.p.unify(a, b);
            if !self.p.types.is_float(self.p.ty(a)) {
                let panics = self.p.test("division_panics", &[a, b]);
                self.leave_if(panics);
            }
        }
        self.p.binary(op, a, b)
    }

    fn assign(&mut self, left: &Expr, right: &Expr, at: &Expr) -> Result<()> {
        if self.try_reduction(left, right, at)? {
            return Ok(());
        }
        let value = self.eval(right)?;
        self.destructure(left, value)
    }

    pub(super) fn destructure(&mut self, target: &Expr, value: Value) -> Result<()> {
        let (constructor, targets) = match unwrapped(target) {
            Expr::Infer(_) => return Ok(()),
            Expr::Tuple(tuple) => (Constructor::Tuple, &tuple.elems),
            Expr::Array(array) => (Constructor::Array, &array.elems),
            _ => {
                let place = self.place(target)?;
                return self.write(place, value, target);
            }
        };
        for (k, target) in targets.iter().enumerate() {
            let part = self.member(value.clone(), &constructor, &k.into(), target)?;
            self.destructure(target, part)?;
        }
        Ok(())
    }

    fn compound_assign(&mut self, op: Binary, left: &Expr, right: &Expr, at: &Expr) -> Result<()> {
        let operand = self.scalar(right)?;
        let mut target = self.place(left)?;
        if let Value::Place(place) = &mut target {
            // No reduction has these operators, but an element can take them as an update.
            if let (Binary::Div | Binary::Rem | Binary::Shl | Binary::Shr, None, Some(Projection::Index(index))) =
                (op, self.p.first_dynamic(&place.path), place.path.last_mut())
            {
                *index = self.p.vector(*index);
            }
            if self.p.first_dynamic(&place.path).is_none() {
                return self.compound_reduction(place.clone(), op, operand, (left, right), at);
            }
            if self.update(place, op, operand, at)? {
                return Ok(());
            }
        }
        let old = self.leaf(target.clone(), left)?;
        let new = self.checked(op, old, operand);
        self.write(target, Value::Leaf(new), left)
    }
}

fn outer(tokens: impl ToTokens, name: String, constant: bool, written_type: Option<syn::Type>) -> Value {
    let tokens = tokens.into_token_stream();
    Value::Place(Place {
        root: Rc::new(Root { tokens: tokens.clone(), name, constant, written_type }),
        path: Vec::new(),
        tokens,
    })
}

pub fn is_literal(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Unary(unary) => !matches!(unary.op, UnOp::Deref(_)) && is_literal(&unary.expr),
        other => matches!(other, Expr::Lit(_)),
    }
}

fn unsupported(expr: &Expr) -> String {
    match expr {
        Expr::Array(_) | Expr::Repeat(_) => {
            format!("an array in a lane loop has at most {MAX_ARRAY} elements; declare a table before the loop")
        }
        Expr::Closure(_) => "a lane loop cannot make a closure; write a `#[vkernel(elemental)]` function".into(),
        Expr::Unsafe(_) => {
            "a lane loop cannot hold an `unsafe` block; index with `[]`, whose checks cost little here".into()
        }
        Expr::Range(_) => {
            "a lane loop has ranges only in `for`, in `[..]` and before `.contains(..)`; compare with the bounds".into()
        }
        Expr::Try(_) => "in a lane loop `?` can only end a conditional block, as in `if bad { Err(e)?; }`".into(),
        Expr::Macro(call) => format!(
            "a lane loop cannot see into `{}!`, which might have side effects; move it out of the loop, or into a \
             block that leaves the loop",
            macro_name(&call.mac)
        ),
        _ => "a lane loop cannot run this kind of expression; move it out of the loop".into(),
    }
}
