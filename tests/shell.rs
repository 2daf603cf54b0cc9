//! A kernel's signature is as written, and ordinary Rust in its body keeps its meaning.

#![deny(warnings)]

#[macro_use]
mod support;

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::AddAssign;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use support::on_each_target;
use vdsl::{Target, vkernel};

#[derive(Clone, Debug, PartialEq)]
struct Stack<T>(Vec<T>);

impl<T: Copy + AddAssign> Stack<T> {
    #[vkernel]
    fn new() -> Self {
        Self(Vec::new())
    }

    /// Docs and other attributes stay.
    #[vkernel]
    #[must_use]
    #[inline]
    fn with<U: Into<T>>(mut self, value: U) -> Self {
        self.0.push(value.into());
        self
    }

    #[vkernel]
    fn top(&self) -> Option<&T> {
        self.0.last()
    }

    #[vkernel]
    fn bottom_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }

    #[vkernel]
    fn above(&self, depth: usize) -> impl Iterator<Item = &T> {
        self.0.iter().skip(depth)
    }

    #[vkernel]
    fn shared(self: Rc<Self>) -> usize {
        Rc::strong_count(&self)
    }

    #[vkernel]
    fn pinned(self: Pin<&mut Self>) -> usize {
        self.0.len()
    }
}

#[test]
fn methods_take_any_receiver_and_return_borrows() {
    on_each_target(|_| {
        let mut stack = Stack::<u32>::new().with(1u8).with(2u16);
        *stack.bottom_mut() += 10;
        assert_eq!((stack.top(), stack.above(0).copied().collect()), (Some(&2), vec![11, 2]));
        assert_eq!(Pin::new(&mut stack).pinned(), 2);
        assert_eq!(Rc::new(stack).shared(), 1);
    });
}

trait Shape {
    const SIDES: u32 = 4;
    type Unit: Default;

    fn side(&self) -> u32;

    #[vkernel]
    fn perimeter(&self) -> (u32, Self::Unit, Target) {
        (Self::SIDES * self.side(), Self::Unit::default(), Target::current())
    }
}

impl Shape for u32 {
    type Unit = char;

    #[vkernel]
    fn side(&self) -> u32 {
        *self
    }
}

impl<T> Iterator for Stack<T> {
    type Item = T;

    #[vkernel]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.pop()
    }
}

#[test]
fn traits_have_kernels_as_impls_and_as_defaults() {
    on_each_target(|target| {
        assert_eq!(3.perimeter(), (12, '\0', target));
        let object: &mut dyn Iterator<Item = u8> = &mut Stack(vec![1, 2]);
        assert_eq!(object.collect::<Vec<_>>(), [2, 1]);
    });
}

#[vkernel]
fn generic<'a, T, S: ?Sized + Display, const N: usize>(items: &'a [T; N], _: &T, label: &S) -> (&'a T, String)
where
    T: Ord,
{
    (items.iter().max().unwrap(), format!("{label}{N}"))
}

#[vkernel]
fn twice(mut step: impl FnMut(u8) -> u8, finish: impl FnOnce(u8) -> String) -> impl Display {
    let once = step(1);
    finish(step(once))
}

#[vkernel]
fn adder(amount: u8) -> impl Fn(u8) -> u8 {
    move |x| x + amount
}

#[vkernel]
fn boxed(small: bool) -> Box<dyn Display> {
    if small {
        return Box::new(1);
    }
    Box::new("many")
}

#[vkernel]
fn parsed(text: &str) -> Result<impl Display + use<>, Box<dyn std::error::Error>> {
    Ok(text.parse::<u8>()?)
}

#[vkernel]
fn never(message: &str) -> ! {
    panic!("{message}")
}

#[test]
fn generics_and_return_types_are_as_written() {
    on_each_target(|_| {
        assert_eq!(generic::<u8, str, 3>(&[1, 7, 2], &0, "n"), (&7, "n3".into()));
        assert_eq!(twice(|x| x * 3, |x| x.to_string()).to_string(), "9");
        assert_eq!(adder(1)(2), 3);
        assert_eq!(format!("{} {}", boxed(true), boxed(false)), "1 many");
        assert_eq!((parsed("7").unwrap().to_string(), parsed("x").is_err()), ("7".into(), true));
        assert_eq!(support::outcome(|| never("stop")), "panicked: stop");
    });
}

/// # Safety
/// `pointer` must be readable.
#[vkernel]
unsafe fn read(pointer: *const u8) -> u8 {
    // SAFETY: the caller's promise.
    unsafe { *pointer }
}

#[vkernel]
#[unsafe(no_mangle)]
extern "C" fn vdsl_test_exported(x: i32, #[cfg(false)] absent: Missing, #[allow(unused_variables)] spare: u8) -> i32 {
    #![allow(unused_mut)]
    let mut doubled = 2 * x;
    doubled + 1
}

#[test]
fn unsafe_and_extern_functions_keep_their_types() {
    unsafe extern "C" {
        #[link_name = "vdsl_test_exported"]
        safe fn by_symbol(x: i32, spare: u8) -> i32;
    }
    let (reader, exported): (unsafe fn(*const u8) -> u8, extern "C" fn(i32, u8) -> i32) = (read, vdsl_test_exported);
    // SAFETY: the pointer comes from a reference.
    on_each_target(|_| assert_eq!((unsafe { reader(&5) }, exported(2, 0), by_symbol(3, 0)), (5, 5, 7)));
}

#[test]
fn a_static_in_the_body_exists_once() {
    #[vkernel]
    fn calls() -> usize {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        CALLS.fetch_add(1, Ordering::Relaxed)
    }
    let mut expected = 0..;
    on_each_target(|_| assert_eq!(Some(calls()), expected.next()));
}

type Log = RefCell<Vec<u8>>;

pub struct Noisy<'a>(u8, &'a Log);

impl Drop for Noisy<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

pub struct Point {
    x: i32,
    y: i32,
}

twins! {
    fn patterns(&[a, ..]: &[i32; 3], Point { x, y: mut b }: Point, whole @ (c, _): (i32, i32), ref d: i32) -> i32 {
        b += x;
        a + 10 * b + 100 * c + 1000 * whole.1 + *d
    }
    fn dropped(_first: Noisy, _: Noisy, (_kept, _): (Noisy, Noisy), used: (Noisy, Noisy), fail: bool) -> u8 {
        let _local = Noisy(7, used.0.1);
        assert!(!fail, "unwinding");
        Noisy(8, used.0.1).0
    }
    fn recursive(n: u64) -> u64 {
        if n < 2 { n } else { recursive(n - 1) + recursive(n - 2) }
    }
    fn names(arg0: u8, (arg1, __vdsl_token): (u8, u8), r#fn: u8) -> [u8; 4] {
        [arg0, arg1, __vdsl_token, r#fn]
    }
    fn item_hides_parameter(_value: u8) -> u8 {
        fn _value() -> u8 {
            9
        }
        _value()
    }
}

#[test]
fn patterns_and_names_bind_as_in_plain_rust() {
    same!(k => k::patterns(&[1, 2, 3], Point { x: 2, y: 3 }, (4, 5), 60000));
    same!(k => (k::recursive(10), k::names(1, (2, 3), 4), k::item_hides_parameter(1)));
}

#[test]
fn parameters_drop_as_in_plain_rust() {
    for fail in [false, true] {
        same!(k => {
            let log = Log::default();
            let new = |id| Noisy(id, &log);
            let result = support::outcome(|| k::dropped(new(1), new(2), (new(3), new(4)), (new(5), new(6)), fail));
            (result, log.take())
        });
    }
}

#[test]
fn a_receiver_that_is_partly_used_drops_whole_and_last() {
    struct Pair<'a>(Noisy<'a>, #[allow(dead_code, reason = "only dropped")] Noisy<'a>);
    impl Pair<'_> {
        #[vkernel]
        fn first(self, _other: Noisy) -> u8 {
            self.0.0
        }
    }
    on_each_target(|_| {
        let log = Log::default();
        assert_eq!(Pair(Noisy(1, &log), Noisy(2, &log)).first(Noisy(3, &log)), 1);
        assert_eq!(log.take(), [3, 1, 2]);
    });
}

mod reexport {
    pub use vdsl as simd;
}

macro_rules! kernel_from_fragments {
    ($(#[$attribute:meta])* $vis:vis $name:ident($pattern:pat, $T:ty) $body:block) => {
        #[vkernel(crate = $crate::reexport::simd, lanes = 32,)]
        $(#[$attribute])*
        $vis fn $name($pattern: $T) -> $T $body
    };
}

kernel_from_fragments!(#[inline] pub(crate) incremented(mut x, u8) { x += 1; x });

#[test]
fn a_kernel_may_come_out_of_a_macro() {
    on_each_target(|_| assert_eq!(incremented(1), 2));
}

macro_rules! kernel_from_statements {
    ($a:ident, $b:ident, $block:block, $choice:expr, $($statement:stmt);*) => {
        #[vkernel]
        fn stepped(mut $a: u8, mut $b: u8) -> (u8, u8) {
            $block
            ($a, $b) = ($b, $a);
            $choice
            [$a, $b] = [$b, $a];
            $($statement)*
            match ($a, $b) {
                (0, _) => $block
                (_, _) => {}
            }
            ($a, $b)
        }
    };
}

kernel_from_statements!(a, b, { a += b }, if a < b { b += 10 }, let c: u8 = 100; a += c; b += 1);

#[test]
fn fragments_may_be_whole_statements() {
    on_each_target(|_| assert_eq!(stepped(1, 2), (113, 3)));
}
