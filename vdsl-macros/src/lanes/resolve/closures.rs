//! Closures. The scalar form keeps each as a closure, and every call stands for its body, which is resolved once.

use super::receivers::Evidence;
use super::{Frame, Resolver};
use crate::lanes::chains::{closure_of, for_each_tail, own_call, take_attribute};
use crate::lanes::ir::tree::{Binding, Constructor, Kind, Library, Node, Pattern, PatternKind, Statement};
use crate::lanes::ir::{Label, Site};
use crate::syntax::{refuse, unwrapped};
use crate::walk::{self, Walk};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprCall, ExprClosure, ExprReturn, Local, Result, ReturnType, Stmt, parse_quote};

/// The most expressions that calls may add to a body. A closure that calls another twice doubles them.
const MAX_INLINED: usize = 20_000;

/// The name of a closure's frame, which no label has.
const CLOSURE: &str = "|closure|";

type Names = Vec<(Ident, String, Binding)>;

#[derive(Default)]
pub struct Closures {
    known: Vec<Known>,
    /// What is known of the arguments of the closure that is resolved next.
    given: Vec<Evidence>,
    /// How many expressions the calls so far stand for.
    pub(super) inlined: usize,
    /// What each closure around this point does when `?` fails.
    pub(super) failures: Vec<Failure>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    Leaves,
    ReturnsNone,
    ReturnsErr,
    /// The text does not show which.
    Returns,
}

/// A variable that holds a closure. It may be for the scalar form alone, so it is resolved when lanes first call it.
struct Known {
    binding: Binding,
    function: Option<Function>,
    is_called: bool,
    /// The `let`, its node, and the names that it sees.
    pending: Option<(Local, Site, Names)>,
}

#[derive(Clone)]
pub struct Function {
    pub inputs: Vec<Binding>,
    pub body: Site,
    size: usize,
}

/// The last name in the path of a variant, whether or not it is called.
pub fn variant_name(expr: &Expr) -> Option<String> {
    let path = if let Expr::Call(call) = unwrapped(expr) { &*call.func } else { unwrapped(expr) };
    let Expr::Path(path) = path else { return None };
    path.path.segments.last().map(|last| last.ident.to_string())
}

/// Whether this is an outcome of `try_for_each`'s closure that ends the chain.
pub fn is_failure(expr: &Expr) -> bool {
    let outcome = own_call(expr).filter(|(name, _)| name == "outcome");
    outcome
        .and_then(|(_, call)| variant_name(&call.args[0]))
        .is_some_and(|name| ["Err", "None", "Break"].contains(&&*name))
}

/// Calls `visit` for each value that a closure ends with or returns.
pub fn for_each_result(closure: &mut ExprClosure, visit: &mut dyn FnMut(&mut Expr)) {
    for_each_tail(&mut closure.body, visit);
    Walk(&mut |node| match node {
        walk::Node::Expr(Expr::Return(ExprReturn { expr: Some(value), .. })) => {
            for_each_tail(value, visit);
            false
        }
        other => !matches!(other, walk::Node::Expr(Expr::Closure(_)) | walk::Node::Item(_)),
    })
    .visit_expr_mut(&mut closure.body);
}

impl Failure {
    /// By a word that only one of `Option` and `Result` goes with.
    pub fn named(word: &str) -> Option<Self> {
        let has = |words: &str| words.split(' ').any(|own| own == word);
        match () {
            () if has("Option Some None ok get first last then then_some to_digit") || word.starts_with("checked_") => {
                Some(Self::ReturnsNone)
            }
            () => has("Result Ok Err ok_or ok_or_else map_err try_from try_into").then_some(Self::ReturnsErr),
        }
    }

    pub fn of(output: &ReturnType) -> Option<Self> {
        let ReturnType::Type(_, ty) = output else { return None };
        Self::named(&crate::lanes::chains::type_name(ty)?)
    }
}

impl Resolver<'_> {
    /// A node that the scalar form does not have. Errors point at `at`.
    pub(super) fn synthetic(&mut self, kind: Kind, at: &dyn ToTokens) -> Site {
        self.nodes.push(Node { kind, template: at.to_token_stream(), children: Vec::new() });
        self.first_bindings.push(self.bindings);
        Site(self.nodes.len() - 1)
    }

    /// A variable that no name refers to.
    pub(super) fn unnamed(&mut self) -> Binding {
        self.bindings += 1;
        Binding(self.bindings - 1)
    }

    /// Where `return` goes, unless it leaves the lane loop.
    pub(super) fn return_target(&self, jump: &Expr) -> Option<Label> {
        match self.frames.iter().rfind(|frame| frame.name.as_deref() == Some(CLOSURE)) {
            _ if matches!(jump, Expr::Return(ExprReturn { expr: Some(value), .. }) if is_failure(value)) => None,
            Some(closure) => closure.end,
            None => self.function.map(|_| super::END),
        }
    }

    /// Resolves a closure's body as a child of the present node.
    pub(super) fn closure(&mut self, closure: &mut ExprClosure, failure: Option<Failure>) -> Result<Function> {
        let (names, first, inlined, bindings) =
            (self.names.len(), self.nodes.len(), self.closures.inlined, self.bindings);
        let (end, at, mut failure) =
            (self.label(), closure.inputs.to_token_stream(), failure.or(Failure::of(&closure.output)));
        for_each_result(closure, &mut |result| {
            failure = failure.or(Failure::named(&variant_name(result).unwrap_or_default()))
        });
        let (mut inputs, mut statements) = (Vec::new(), Vec::new());
        let mut given = std::mem::take(&mut self.closures.given).into_iter();
        for pattern in &closure.inputs {
            let input = self.unnamed();
            let value = self.synthetic(Kind::Local(input), pattern);
            let pattern = self.pattern(pattern, false)?;
            self.note(&pattern, given.next().unwrap_or_default());
            statements.push(Statement::Let(pattern.into(), Some(value), None));
            inputs.push(input);
        }
        let mut assigned = std::mem::take(&mut self.assigned);
        self.frames.push(Frame { name: Some(CLOSURE.into()), end: Some(end), next: None });
        self.closures.failures.push(failure.unwrap_or(Failure::Returns));
        let body = match &mut *closure.body {
            Expr::Block(block) if block.label.is_none() => self.block(&mut block.block, None)?,
            other => self.expr(other)?,
        };
        self.closures.failures.pop();
        self.frames.pop();
        self.names.truncate(names);
        // Without `move`, rustc sees to it that nothing else changes what the closure reads.
        if let Some(keyword) = closure.capture.take() {
            let has = |test: &dyn Fn(&Kind) -> bool| self.nodes[first..].iter().any(|node| test(&node.kind));
            if !self.assigned.is_empty()
                || has(&|kind| matches!(kind, Kind::Local(own) if own.0 < bindings))
                    && has(&|kind| matches!(kind, Kind::Assign(..) | Kind::Update { .. }))
            {
                return refuse(
                    keyword,
                    "in a lane loop a closure that assigns cannot have its own copies of variables; remove `move`",
                );
            }
        }
        self.assigned.append(&mut assigned);
        statements.push(Statement::Expr(body, true));
        let body = self.synthetic(Kind::Block(Some(end), statements), if at.is_empty() { &closure.body } else { &at });
        Ok(Function { inputs, body, size: self.nodes.len() - first + self.closures.inlined - inlined })
    }

    /// The statement that gives these variables these values, all of which come first.
    pub(super) fn bind_all(&mut self, variables: &[Binding], values: Vec<Site>, at: &dyn ToTokens) -> Statement {
        let pattern = |kind| Pattern { kind, tokens: at.to_token_stream(), names: None };
        let name = |&binding| pattern(PatternKind::Name { binding, by_reference: false, mutable: false, inner: None });
        let patterns = pattern(PatternKind::List(Constructor::Tuple, variables.iter().map(name).collect(), None));
        let values = values.into_iter().enumerate().map(|(k, value)| (k.into(), value)).collect();
        Statement::Let(patterns.into(), Some(self.synthetic(Kind::Group(Constructor::Tuple, values, None), at)), None)
    }

    pub(super) fn inline(&mut self, function: &Function, arguments: Vec<Site>, at: &dyn ToTokens) -> Result<Kind> {
        if arguments.len() != function.inputs.len() {
            return refuse(
                at,
                format!("this closure takes {} arguments, and is given {}", function.inputs.len(), arguments.len()),
            );
        }
        Ok(Kind::Block(
            None,
            vec![self.bind_all(&function.inputs, arguments, at), Statement::Expr(function.body, true)],
        ))
    }

    /// Makes `name` stand for a closure that is resolved already.
    pub(super) fn name_closure(&mut self, name: &Ident, function: Function) {
        let binding = self.declare(name);
        self.closures.known.push(Known { binding, function: Some(function), is_called: false, pending: None });
    }

    /// Whether the statement is `let name = |..| ..;`, which it then declares.
    pub(super) fn declare_closure(&mut self, statement: &mut Stmt) -> Result<bool> {
        let Stmt::Local(local) = statement else { return Ok(false) };
        super::slices::expect_array_for(local);
        let Some((name, local)) = closure_of(local).map(|(name, _)| (name.clone(), local.clone())) else {
            return Ok(false);
        };
        let is_copy = local.attrs.iter().any(|attribute| attribute.path().is_ident("__vdsl_copy"));
        let mut template = if is_copy { quote!() } else { local.to_token_stream() };
        let (site, placeholder) = self.add(&mut template, &mut |_, _| Ok(Kind::Syntax), TokenStream::clone)?;
        *statement = Stmt::Expr(placeholder, None);
        let (names, binding) = (self.names.clone(), self.declare(&name.ident));
        self.closures.known.push(Known {
            binding,
            function: None,
            is_called: false,
            pending: Some((local, site, names)),
        });
        Ok(true)
    }

    /// The position among the known closures of the one that an expression names.
    pub(super) fn closure_named(&self, expr: &Expr) -> Option<usize> {
        let Expr::Path(path) = unwrapped(expr) else { return None };
        let binding = self.look_up(path.path.get_ident()?)?;
        self.closures.known.iter().position(|known| known.binding == binding)
    }

    pub(super) fn call_closure(&mut self, position: usize, call: &mut ExprCall) -> Result<Kind> {
        let (at, binding) = (call.func.clone(), self.closures.known[position].binding);
        self.node(&mut call.func, &mut |_, _| Ok(Kind::Local(binding)))?;
        let arguments = call.args.iter_mut().map(|argument| self.expr(argument)).collect::<Result<_>>()?;
        if let Some((local, site, names)) = self.closures.known[position].pending.take() {
            let (names, children) = (std::mem::replace(&mut self.names, names), std::mem::take(&mut self.children));
            self.closures.known[position].function = self.define_closure(local, site)?;
            (self.names, self.children) = (names, children);
        }
        let known = &mut self.closures.known[position];
        let (Some(mut function), was_called) = (known.function.clone(), std::mem::replace(&mut known.is_called, true))
        else {
            return refuse(at, "a lane loop cannot see this closure");
        };
        self.closures.inlined += function.size;
        if self.closures.inlined > MAX_INLINED {
            let message = format!(
                "each call copies its closure, and a lane loop may hold {MAX_INLINED} copied expressions; make the \
                 large closures `#[vkernel(elemental)]` functions"
            );
            return refuse(at, message);
        }
        if was_called {
            function.body = self.synthetic(Kind::Library(Library::Again(function.body)), &at);
        }
        self.inline(&function, arguments, &at)
    }

    /// Resolves the closure of a `let`, and puts that in the node which was left for it.
    fn define_closure(&mut self, mut local: Local, site: Site) -> Result<Option<Function>> {
        let (tie, first) = (take_attribute(&mut local.attrs, "__vdsl_copy"), self.nodes.len());
        let Some((mut closure, init)) = closure_of(&local).map(|(_, closure)| closure.clone()).zip(local.init.as_mut())
        else {
            return Ok(None);
        };
        let function = self.closure(&mut closure, None)?;
        *init.expr = Expr::Closure(closure);
        (self.nodes[site.0].template, self.nodes[site.0].children) = (quote!(#local #tie), self.children.clone());
        // To settle the reductions before a panic, the closure would have to borrow their variables.
        for node in self.nodes[first..].iter_mut().filter(|node| matches!(node.kind, Kind::Exit { resumes: false, .. }))
        {
            node.kind = Kind::Library(Library::Panic);
        }
        Ok(Some(function))
    }

    /// The runtime's `apply` and its kin, whose last argument is a closure for the others.
    pub(super) fn apply(&mut self, call: &mut ExprCall) -> Result<Kind> {
        let (mut arguments, given) =
            (Vec::new(), call.args.iter().map(|argument| self.evidence(argument)).collect::<Vec<_>>());
        for argument in &mut call.args {
            match argument {
                Expr::Closure(closure) => {
                    let at = closure.inputs.clone();
                    self.closures.given = given;
                    return self.closure(closure, None).and_then(|function| self.inline(&function, arguments, &at));
                }
                other => arguments.push(self.expr(other)?),
            }
        }
        refuse(call, "expected a closure")
    }

    /// If the loop `goes_on` after the exits from this node on, has the steps take over again.
    pub(super) fn resume_after(&mut self, first: usize, goes_on: bool) {
        for node in &mut self.nodes[first..] {
            if let Kind::Exit { resumes, .. } = &mut node.kind {
                *resumes |= goes_on;
            }
        }
    }

    /// The closure of `try_for_each`. Lanes leave its failures to the scalar form, so for them it never fails.
    pub(super) fn attempt(&mut self, call: &mut ExprCall, in_body: bool) -> Result<Kind> {
        let (item, first) = (self.expr(&mut call.args[0])?, self.nodes.len());
        let Expr::Closure(closure) = &mut call.args[1] else { return refuse(call, "expected a closure") };
        for_each_result(closure, &mut |result| *result = parse_quote!(__vdsl::chains::outcome(#result)));
        let (at, function) = (closure.inputs.clone(), self.closure(closure, Some(Failure::Leaves))?);
        self.resume_after(first, in_body);
        let run = self.inline(&function, vec![item], &at).map(|run| self.synthetic(run, &at))?;
        let failed = self.detached(&parse_quote!(false))?;
        Ok(Kind::Block(None, vec![Statement::Expr(run, false), Statement::Expr(failed, true)]))
    }
}
