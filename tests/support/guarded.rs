//! Slices that touch an unmapped page, so that an access one byte outside them crashes the test.

use region::{Allocation, Protection};

/// Which end of the slice touches the unmapped page.
#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Start,
    End,
}

/// Memory between two unmapped pages.
pub struct Guarded(Allocation);

impl Guarded {
    /// Makes room for at least `bytes`.
    pub fn new(bytes: usize) -> Self {
        let page = region::page::size();
        let room = bytes.max(1).next_multiple_of(page);
        let mut pages = region::alloc(room + 2 * page, Protection::NONE).unwrap();
        // SAFETY: the range lies inside the allocation, which nothing else uses.
        unsafe { region::protect(pages.as_mut_ptr::<u8>().add(page), room, Protection::READ_WRITE).unwrap() };
        Self(pages)
    }

    /// A copy of `values` at one edge.
    pub fn place<T: Copy>(&mut self, values: &[T], edge: Edge) -> &mut [T] {
        let page = region::page::size();
        let slack = (self.0.len() - 2 * page).checked_sub(size_of_val(values)).expect("the values fit");
        let offset = page + if matches!(edge, Edge::End) { slack } else { 0 };
        // SAFETY: the slice lies in the writable pages, a multiple of its elements' size from a page boundary.
        unsafe {
            let start = self.0.as_mut_ptr::<u8>().add(offset).cast::<T>();
            start.copy_from_nonoverlapping(values.as_ptr(), values.len());
            std::slice::from_raw_parts_mut(start, values.len())
        }
    }
}
