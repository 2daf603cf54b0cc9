//! Iterator chains: as a lane loop's header, as the whole loop, and as an inner loop.

use crate::types::*;
use crate::{Generator, choose};

#[derive(Clone)]
enum Item {
    Value(Type),
    Reference(Type),
    Mutable(Type),
    Window(Type, usize),
    /// A `usize` of at most `n` that follows the iteration number.
    Index,
    Pair(Box<[Item; 2]>),
}

#[derive(Clone)]
struct Chain {
    text: String,
    item: Item,
    /// Whether it is an `ExactSizeIterator`, and whether it is a `DoubleEndedIterator`.
    is_exact: bool,
    has_two_ends: bool,
    /// Whether it is in a lane loop's body.
    is_inner: bool,
    is_flat: bool,
}

impl Generator {
    /// Declares the parts of an item, and gives their pattern. A closure that only `borrows` it gets a reference.
    fn item_pattern(&mut self, item: &Item, borrows: bool) -> String {
        let (name, star) = (self.name("x"), if borrows { "*" } else { "" });
        match *item {
            Item::Value(ty) => self.bind(format!("({star}{name})"), ty, false),
            Item::Reference(ty) if !borrows && self.chance(50) => {
                self.bind(&name, ty, false);
                return format!("&{name}");
            }
            Item::Reference(ty) => self.bind(format!("({star}*{name})"), ty, false),
            Item::Mutable(ty) => self.bind(format!("({star}*{name})"), ty, !borrows),
            Item::Window(ty, len) => (0..len).for_each(|k| self.bind(format!("{name}[{k}]"), ty, false)),
            Item::Index => {
                self.bind(format!("({star}{name})"), USIZE, false);
                self.scope.index = Some(format!("({star}{name})"));
            }
            Item::Pair(ref parts) => {
                return format!(
                    "({}, {})",
                    self.item_pattern(&parts[0], borrows),
                    self.item_pattern(&parts[1], borrows)
                );
            }
        }
        name
    }

    fn closure(&mut self, item: &Item, borrows: bool, body: impl FnOnce(&mut Self) -> String) -> String {
        self.scoped(|generator| format!("|{}| {}", generator.item_pattern(item, borrows), generator.purely(body)))
    }

    fn source(&mut self, is_inner: bool) -> Chain {
        let (ty, size) = (self.any_type(), self.random.usize(1..4));
        let (text, item) = choose! { self;
            4 if !is_inner => (self.slice("&", ty.0, "n") + ".iter()", Item::Reference(ty)),
            2 if !is_inner => (self.slice("&mut ", ty.0, "n") + ".iter_mut()", Item::Mutable(ty)),
            2 if !is_inner => (self.pick(&["(0..n)", "(n / 3..n)"]).into(), Item::Index),
            1 if !is_inner => (format!("{}.windows({size})", self.slice("&", ty.0, "n")), Item::Window(ty, size)),
            1 if !is_inner => {
                (format!("{}.chunks_exact({size})", self.slice("&", ty.0, &format!("{size} * n"))), Item::Window(ty, size))
            },
            1 if !is_inner => (self.slice("&", ty.0, "n") + ".to_vec().into_iter()", Item::Value(ty)),
            1 if !is_inner => ("(255 - n.min(255) as u8..=255).take(n)".into(), Item::Value(U8)),
            3 if is_inner && self.in_kernel() => (self.short_slice(ty) + ".iter()", Item::Reference(ty)),
            2 if is_inner && self.scope.index.is_some() => {
                let (xs, i) = (self.input(ty.0, 1), self.scope.index.clone().unwrap());
                (format!("{xs}[{i}..{i} + {size}].iter()"), Item::Reference(ty))
            },
            2 if is_inner => (format!("[{}, {}].into_iter()", self.expr(ty, 0), self.expr(ty, 0)), Item::Value(ty)),
            2 if is_inner => (format!("(1..{}u32)", size + 2), Item::Value(U32)),
        };
        Chain { text, item, is_exact: true, has_two_ends: true, is_inner, is_flat: false }
    }

    fn adapt(&mut self, chain: &mut Chain) {
        let (item, ty, counts) = (chain.item.clone(), self.any_type(), !chain.is_flat);
        let is_dense = chain.is_exact;
        let pair = |first, second| Item::Pair(Box::new([first, second]));
        let count = if self.in_kernel() { self.pick(&["0", "1", "3", "n / 2", "n % 7"]) } else { "1" };
        let adaptor = choose! { self;
            5 => {
                chain.item = Item::Value(ty);
                format!("map({})", self.closure(&item, false, |generator| generator.expr(ty, 2)))
            },
            4 => {
                chain.is_exact = false;
                format!("filter({})", self.closure(&item, true, Self::condition))
            },
            2 => {
                (chain.is_exact, chain.has_two_ends) = (false, false);
                format!("{}_while({})", self.pick(&["take", "skip"]), self.closure(&item, true, Self::condition))
            },
            4 if matches!(item, Item::Reference(_)) => {
                let Item::Reference(ty) = item else { unreachable!() };
                chain.item = Item::Value(ty);
                self.pick(&["copied()", "cloned()"]).into()
            },
            3 if chain.has_two_ends && counts => "rev()".into(),
            5 if counts => {
                chain.has_two_ends &= is_dense;
                let step = self.random.u8(1..4);
                self.pick(&[format!("skip({count})"), format!("take({count})"), format!("step_by({step})")])
            },
            3 if counts => {
                chain.has_two_ends &= is_dense;
                chain.item = pair(if is_dense && !chain.is_inner { Item::Index } else { Item::Value(USIZE) }, item);
                "enumerate()".into()
            },
            3 if is_dense => {
                let mut other = self.source(chain.is_inner);
                if self.chance(30) {
                    other.text += self.pick(&[".rev()", ".skip(1)", ".step_by(2)"]);
                }
                chain.item = pair(item, other.item);
                format!("zip({})", other.text)
            },
            1 if counts && !chain.is_inner => {
                (chain.is_exact, chain.is_flat, chain.item) = (false, true, Item::Value(ty));
                let items = |generator: &mut Self| format!("[{}, {}]", generator.expr(ty, 1), generator.expr(ty, 1));
                format!("flat_map({})", self.closure(&item, false, items))
            },
        };
        chain.text = format!("{}.{adaptor}", chain.text);
    }

    /// Unless it is inner, some of it is inside `lanes(..)`.
    fn chain(&mut self, is_inner: bool) -> Chain {
        let mut chain = self.source(is_inner);
        (0..self.random.u8(0..3)).for_each(|_| self.adapt(&mut chain));
        if !is_inner {
            chain.text = format!("lanes({})", chain.text);
        }
        (0..self.random.u8(0..3)).for_each(|_| self.adapt(&mut chain));
        chain
    }

    /// The pattern and iterator of a `for`.
    pub fn chain_header(&mut self, is_inner: bool) -> String {
        // The closures live as long as the loop, so they must not borrow what its body may assign.
        let (locals, shared) = (std::mem::take(&mut self.scope.locals), std::mem::take(&mut self.shared));
        let chain = self.chain(is_inner);
        (self.scope.locals, self.shared) = (locals, shared);
        self.scope.is_flat |= chain.is_flat;
        format!("{} in {}", self.item_pattern(&chain.item, false), chain.text)
    }

    /// A chain that an end makes a value of.
    pub fn ended_chain(&mut self) -> String {
        let chain = self.chain(false);
        let (Chain { text, item, is_flat, .. }, ty, integer) = (&chain, self.any_type(), self.integer_type());
        let value =
            |generator: &mut Self, ty, borrows| generator.closure(item, borrows, |generator| generator.expr(ty, 2));
        let end = choose! { self;
            6 => self.folding_end(item, integer),
            2 if self.beyond_plain_rust => format!("map({}).sum::<f32>()", value(self, F32, false)),
            2 if !is_flat => format!("position({})", self.closure(item, false, Self::condition)),
            1 if chain.is_exact => format!("rposition({})", self.closure(item, false, Self::condition)),
            2 => format!("find({})", self.closure(item, true, Self::condition)),
            2 if !is_flat => format!("{}_by_key({})", self.pick(&["min", "max"]), value(self, integer, true)),
            2 if !is_flat => {
                let end = self.pick(&["min()", "max()", "last()", "reduce(|a, b| a ^ b)"]);
                format!("map({}).{end}", value(self, integer, false))
            },
            3 if !is_flat => format!("map({}).collect::<Vec<_>>()", value(self, ty, false)),
            1 if !is_flat => {
                let items = Item::Value(ty);
                let (value, test) = (value(self, ty, false), self.closure(&items, true, Self::condition));
                format!("map({value}).partition::<Vec<_>, _>({test})")
            },
            1 if !is_flat => {
                let pair = |generator: &mut Self| format!("({}, {})", generator.expr(ty, 1), generator.integer(1));
                format!("map({}).unzip::<_, _, Vec<_>, Vec<_>>()", self.closure(item, false, pair))
            },
            2 if !is_flat => {
                let body = |generator: &mut Self| format!("|{}| {{ {} }}", generator.item_pattern(item, false), generator.effect());
                format!("for_each({})", self.scoped(body))
            },
        };
        format!("{text}.{end}")
    }

    /// An end that gives a number of this type.
    fn folding_end(&mut self, item: &Item, ty: Type) -> String {
        choose! { self;
            4 => {
                let end = self.pick(&["sum", "sum", "product"]);
                format!("map({}).{end}::<{ty}>()", self.closure(item, false, |generator| generator.expr(ty, 2)))
            },
            1 => format!("count() as {ty}"),
            2 => format!("{}({}) as u8 as {ty}", self.pick(&["any", "all"]), self.closure(item, false, Self::condition)),
            2 => {
                let (total, start) = (self.name("v"), self.literal(ty));
                let step = self.closure(item, false, |generator| format!("{total} + {}", generator.expr(ty, 1)));
                format!("fold({start}, |{total}, {})", &step[1..])
            },
        }
    }

    /// A chain inside a body, with an end that gives a number.
    pub fn inner_chain(&mut self, ty: Type) -> String {
        let chain = self.chain(true);
        format!("({}.{})", chain.text, self.folding_end(&chain.item, ty))
    }

    /// Declares a closure, and calls it twice.
    pub fn closure_calls(&mut self) -> String {
        let (name, result, from, ty) = (self.name("v"), self.name("v"), self.any_type(), self.any_type());
        let parameter = self.name("p");
        let body = self.scoped(|generator| {
            generator.bind(&parameter, from, false);
            generator.purely(|generator| {
                let last = generator.expr(ty, 2);
                choose! { generator;
                    2 => last,
                    1 => format!("{{ if {} {{ return {}; }} {last} }}", generator.condition(), generator.expr(ty, 1)),
                }
            })
        });
        let call = |generator: &mut Self| format!("{name}({})", generator.expr(from, 1));
        let value = self.purely(|generator| {
            format!("if {} {{ {} }} else {{ {} }}", generator.condition(), call(generator), call(generator))
        });
        self.bind(&result, ty, true);
        format!("let {name} = |{parameter}: {from}| {body}; let mut {result} = {value};")
    }
}
