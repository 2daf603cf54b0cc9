//! Slices that touch an unmapped page, so that an access one byte outside them crashes the test.

/// Which end of the slice touches the unmapped page.
#[derive(Clone, Copy, Debug)]
pub enum Edge {
    Start,
    End,
}

/// WebAssembly cannot unmap a page.
#[cfg(target_family = "wasm")]
pub struct Guarded(Vec<u128>);

#[cfg(target_family = "wasm")]
impl Guarded {
    pub fn new(bytes: usize) -> Self {
        Self(vec![0; bytes.div_ceil(16)])
    }

    pub fn place<T: Copy>(&mut self, values: &[T], _: Edge) -> &mut [T] {
        self.0.resize(self.0.len().max(size_of_val(values).div_ceil(16)), 0);
        let start = self.0.as_mut_ptr().cast::<T>();
        // SAFETY: the buffer has the room, and the alignment.
        unsafe {
            start.copy_from_nonoverlapping(values.as_ptr(), values.len());
            std::slice::from_raw_parts_mut(start, values.len())
        }
    }
}

/// Memory between two unmapped pages.
#[cfg(not(target_family = "wasm"))]
pub struct Guarded(region::Allocation);

#[cfg(not(target_family = "wasm"))]
impl Guarded {
    /// Makes room for at least `bytes`.
    pub fn new(bytes: usize) -> Self {
        let page = region::page::size();
        let room = bytes.max(1).next_multiple_of(page);
        let mut pages = region::alloc(room + 2 * page, region::Protection::NONE).unwrap();
        // SAFETY: the range lies inside the allocation, which nothing else uses.
        unsafe { region::protect(pages.as_mut_ptr::<u8>().add(page), room, region::Protection::READ_WRITE).unwrap() };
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
