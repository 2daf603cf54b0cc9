//! The program's value for each of the flow's.

use super::Lineariser;
use crate::lanes::ir::classes::{Role, Use};
use crate::lanes::ir::place::{Place, Projection};
use crate::lanes::ir::types::{Anchor, Ty};
use crate::lanes::ir::{Compare, Id, Input, Op, Rate, Values};
use crate::lanes::operations::is_math;

impl Lineariser<'_> {
    /// Does what a value's statement does.
    pub(super) fn define(&mut self, id: Id) {
        let (flow, access) = (self.flow, self.classes.access(id));
        match access {
            Some(access) if access.moving.is_none() => self.check_invariant(&access.place),
            Some(access) if access.purpose == Use::Check => self.check(access),
            _ => {}
        }
        if access.is_some_and(|access| access.line.is_none()) && !self.dependences.meetings.is_empty() {
            let lanes = self.lanes_here();
            self.reached.insert(id, lanes);
        }
        self.expect_apart(id);
        match (flow.op(id), access) {
            (Op::Store(store), Some(access)) if access.moving.is_some() => self.store(id, store, access),
            (Op::Store(store), Some(access)) => self.assign_outer(id, store, access),
            (Op::Push(vec), _) => self.push(vec, flow.args(id)[0]),
            (&Op::Improve { fold, last, .. }, _) => self.improve(flow.args(id), fold, last),
            (Op::Build(_), _) => {}
            _ if self.classes.needed[id.0] => _ = self.value(id),
            _ => {}
        }
    }

    pub(super) fn compute(&mut self, id: Id) -> Id {
        let (node, classes) = (&self.flow[id], self.classes);
        let (op, ty) = (node.op.clone(), node.ty);
        let args: Vec<Id> = node.args.iter().map(|&arg| self.value(arg)).collect();
        match op {
            Op::Integer(_) | Op::Float(..) | Op::ArrayLength(_) | Op::Input(Input::Code(_)) => {
                self.p.pure(op, args, ty)
            }
            Op::Input(_) => {
                let mut op = op;
                op.visit(&mut |index| *index = self.value(*index));
                let Op::Input(input) = op else { return self.p.boolean(false) };
                self.p.input(input, ty)
            }
            Op::Read(place) => match (classes.role(id), classes.access(id).filter(|access| access.moving.is_some())) {
                // The element is not known yet, so the scalar form takes every divisor that could panic.
                (Some(Role::Absorbed), _) => {
                    self.p.speculates = true;
                    self.p.pure(Op::Scalar("least"), args, ty)
                }
                (Some(Role::Carried), _) => self.read_carried(id, &classes.accesses[&(id, 0)]),
                (_, Some(access)) => self.load(id, access),
                _ => self.before_loop(&place, ty),
            },
            Op::Length(place) => self.length(id, &place),
            Op::Best(_) => self.best(id),
            Op::BeforeStep(place) => self.carried[&classes.key(&place, place.path.len())].before,
            Op::Previous => self.previous(args[0], args[1]),
            Op::Invoke(call) => self.call(id, &call),
            Op::Get(variable) => self.read_variable(variable),
            Op::Argument(_) | Op::Returned(_) => self.received(op, args, ty),
            Op::IsBuiltin => self.p.place(op, args, ty, Rate::Uniform),
            Op::Counter { .. } => self.p.place(op, args, ty, Rate::Varying),
            // A value that may not be a number is loaded as a vector, even if all lanes share it.
            Op::AsLane if self.p.varies(args[0]) && !classes.varies(id) => {
                let lanes = self.p.pure(op, args, ty);
                self.p.place(Op::LastLane, vec![lanes], ty, Rate::Uniform)
            }
            Op::AsLane => {
                let whole = if self.p.is_mask(args[0]) { self.p.vector(args[0]) } else { args[0] };
                self.p.pure(op, vec![whole], ty)
            }
            Op::IsVariant(_) => {
                let args = self.p.vectors(&args);
                self.p.place_mask(op, args)
            }
            Op::Binary(binary) if binary.divides() || binary.is_shift() => {
                self.with_shared(args[1], &mut |p, right| p.binary(binary, args[0], right))
            }
            Op::ToMask => self.p.mask(args[0]),
            Op::Not => self.p.not(args[0]),
            Op::Binary(op) => self.p.binary(op, args[0], args[1]),
            Op::InChunk => self.p.binary(crate::lanes::ir::Binary::Add, args[0], args[1]),
            Op::Compare(op) => self.p.compare(op, args[0], args[1]),
            Op::Exists(_) => self.p.compare(Compare::Lt, args[0], args[1]),
            Op::Test(_) => self.p.predicate(op, &args),
            Op::Select => self.p.select(args[0], args[1], args[2]),
            Op::Cast => self.p.cast(args[0], ty),
            // No function takes its longer path for 1.
            Op::Method(name) if is_math(name) => {
                let (one, p) = (self.p.integer(1, ty), &mut self.p);
                let tamed = args.iter().map(|&arg| if p.varies(arg) { p.select(self.lanes, arg, one) } else { arg });
                let args = tamed.collect::<Vec<_>>();
                let args = p.alike(&args);
                p.pure(op, args, ty)
            }
            Op::Counted(_) => self.with_shared(args[1], &mut |p, count| p.counted(op.clone(), args[0], count)),
            Op::Element | Op::WithElement => {
                let args = args
                    .iter()
                    .enumerate()
                    .map(|(k, &arg)| if k == 1 { self.position(arg) } else { self.p.vector(arg) })
                    .collect();
                self.p.place(op, args, ty, Rate::Varying)
            }
            Op::Field(_) | Op::WithField(_) | Op::Repeat | Op::Bytes | Op::Pack | Op::Blank(_) | Op::OfLanes(_) => {
                let args = self.p.vectors(&args);
                self.p.place(op, args, ty, Rate::Varying)
            }
            Op::OrCopied(_) => {
                let args = [vec![self.lanes], self.p.vectors(&args)].concat();
                self.p.place(op, args, ty, Rate::Varying)
            }
            _ => {
                let args = self.p.alike(&args);
                self.p.pure(op, args, ty)
            }
        }
    }

    /// The value at an invariant place, as it is before the loop.
    pub(super) fn before_loop(&mut self, place: &Place, ty: Ty) -> Id {
        let place = self.place(place);
        self.p.input(Input::Value(place), ty)
    }

    fn check_invariant(&mut self, place: &Place) {
        if let Some(last) = place.path.iter().rposition(|step| matches!(step, Projection::Index(_))) {
            let indexed = self.place(&place.prefix(last + 1));
            let missing = self.p.input(Input::Missing(indexed), Ty::BOOL);
            self.leave_if(missing);
        }
    }

    fn length(&mut self, id: Id, place: &Place) -> Id {
        let Some(access) = self.classes.access(id).filter(|access| access.moving.is_some()) else {
            let place = self.place(place);
            return self.p.input(Input::Length(place), Ty::USIZE);
        };
        if access.purpose == Use::Length {
            let address = self.address(access, Ty::USIZE);
            let row = self.p.place(Op::Row(address), vec![self.lanes], Ty::USIZE, Rate::Uniform);
            self.hazards += 1;
            return self.p.place(Op::RowLength, vec![row], Ty::USIZE, Rate::Uniform);
        }
        // Each lane has its own, so they have to be arrays.
        let ty = self.flow.place_types.get(&place.origin()).copied().unwrap_or(Ty::BOOL);
        self.measure(ty, place);
        self.p.pure(Op::ArrayLength(ty), Vec::new(), Ty::USIZE)
    }

    fn measure(&mut self, ty: Ty, place: &Place) {
        self.p.types.offer(ty, Anchor::Measured(self.p.measured.len()));
        self.p.measured.push((ty, place.clone()));
    }

    /// A value that no step loads may still have parts whose types are needed.
    pub(super) fn anchor_unread(&mut self) {
        self.flow.typed.iter().for_each(|(ty, place)| self.measure(*ty, place));
        for node in &self.flow.nodes {
            if let Op::Read(place) | Op::Input(Input::Value(place)) = &node.op
                && self.p.types.anchor(node.ty) <= Anchor::Contained
                && self.p.types.containments.iter().any(|known| self.p.types.same(known.whole, node.ty))
            {
                self.measure(node.ty, place);
            }
        }
    }
}
