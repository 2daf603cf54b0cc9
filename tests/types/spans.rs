//! Methods that are named as a slice's are.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub struct Span {
    lo: u32,
    hi: u32,
}

#[vkernel(elemental)]
impl Span {
    fn len(&self) -> u32 {
        self.hi - self.lo
    }
    fn is_empty(&self) -> bool {
        self.hi <= self.lo
    }
    fn meet(&self, o: &Span) -> Option<Span> {
        let s = Span { lo: self.lo.max(o.lo), hi: self.hi.min(o.hi) };
        (!s.is_empty()).then_some(s)
    }
}

twins! {
    fn overlap(ss: &[Span], q: Span) -> (u32, Option<&Span>) {
        let mut total = 0;
        for s in lanes(ss) {
            if let Some(m) = s.meet(&q) {
                total += m.len();
            }
        }
        (total, lanes(ss).max_by_key(|s| Span::len(s)))
    }
}

#[test]
fn len_is_the_marked_method() {
    for n in lengths() {
        let spans = data(n, 1, |bits| Span { lo: (bits % 50) as u32, hi: 50 + (bits % 49) as u32 });
        same!(k => k::overlap(&spans, Span { lo: 60, hi: 80 }));
    }
}
