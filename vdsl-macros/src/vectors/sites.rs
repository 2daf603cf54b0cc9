//! The sites whose form depends on code that follows their start: loops, labelled blocks, loop conditions, `&&` and
//! `||`. They are numbered in the order of the walk. The survey notes which are masked, and the rewrite reads that.

use super::Pass;
use proc_macro2::Span;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Sites {
    count: usize,
    masked: BTreeSet<usize>,
    /// The loops and blocks that a jump leaves, masked or not.
    pub left: BTreeSet<usize>,
    /// The target of each jump so far.
    pub jumps: Vec<usize>,
    is_surveyed: bool,
}

#[derive(Clone, Copy)]
pub struct Site {
    pub number: usize,
    pub masked: bool,
    earlier_jumps: usize,
}

impl Sites {
    /// What the rewrite starts from, if any site is masked.
    pub fn surveyed(&self) -> Option<Self> {
        let (masked, left) = (self.masked.clone(), self.left.clone());
        (!masked.is_empty()).then(|| Self { masked, left, is_surveyed: true, ..Self::default() })
    }

    pub fn open(&mut self) -> Site {
        self.count += 1;
        Site { number: self.count, masked: self.masked.contains(&self.count), earlier_jumps: self.jumps.len() }
    }

    /// Any jump out of a masked site takes only some lanes, and so masks its target.
    pub fn close(&mut self, site: Site) {
        if self.masked.contains(&site.number) {
            self.masked.extend(self.jumps[site.earlier_jumps..].iter().filter(|&&target| target < site.number));
        }
    }
}

impl Pass<'_> {
    pub(super) fn mask_site(&mut self, site: Site, span: Span) {
        if self.sites.masked.insert(site.number) && self.sites.is_surveyed {
            let message = "`#[vkernel]` cannot see that the condition here is a mask; name the types of its vectors \
                           first, as in `let v: f32x8 = ..`";
            self.errors.push(syn::Error::new(span, message));
        }
    }
}
