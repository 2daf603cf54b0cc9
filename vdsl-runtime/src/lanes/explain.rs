//! How each access runs once its types are known, for `#[vkernel(explain)]`.

use super::call::Elemental;
use super::nearby::has_windows;
use super::numbers::Numbers;
use super::transposed::is_transposed;
use super::varying::Lanes;
use super::whole_gather::is_gathered_wide;
use crate::backend::Backend;
use crate::vector::indexed::{Fetch, scatters};
use crate::vector::{Extent, is_shuffled};
use core::marker::PhantomData;

/// A line of the user's, and some of its code.
pub type Source = (usize, &'static str);

#[derive(Clone, Copy, PartialEq)]
pub struct Note {
    pub source: Source,
    pub how: &'static str,
    /// What would make it faster, or nothing.
    pub advice: &'static str,
}

/// Takes the notes of one loop on one back end.
pub struct Explainer<'a, B> {
    pub(super) lanes: usize,
    pub(super) notes: &'a mut dyn FnMut(Note),
    pub(super) backend: PhantomData<B>,
}

const WIDE: &str = "one wide load in each lane for adjacent numbers, and shuffles";
const USE_COLUMNS: &str = "keep the field in a slice of its own";
const USE_SMALL_TABLE: &str = "a table that is an array of up to 64 bytes stays in registers";

impl<B: Backend> Explainer<'_, B> {
    pub fn note(&mut self, source: Source, how: &'static str, advice: &'static str) {
        (self.notes)(Note { source, how, advice })
    }

    fn one_by_one(&mut self, source: Source, is_store: bool, advice: &'static str) {
        self.note(source, if is_store { "scatter, one lane at a time" } else { "gather, one lane at a time" }, advice)
    }

    fn interleaved(&mut self, source: Source, is_store: bool) {
        self.note(source, if is_store { "whole stores, after shuffles" } else { "whole loads, and shuffles" }, "")
    }

    /// An access to one `T` in each `stride` of `E`s. It is a part of an element, or else all of one.
    pub fn strided<E, T: Lanes>(&mut self, source: Source, is_store: bool, stride: usize, is_part: bool) {
        let (record, size) = (size_of::<E>().saturating_mul(stride), size_of::<T::Scalar>());
        let (count, word) = (<T::Numbers as Numbers>::COUNT, <T::Numbers as Numbers>::WORD);
        let has_columns = is_transposed::<B, T::Numbers, 16>() || count.checked_mul(word) == Some(size);
        match () {
            () if T::IS_SERIAL => self.one_by_one(source, is_store, "mark the type `#[vkernel(elemental)]`"),
            () if T::IS_LANE && record == size => {
                self.note(source, if is_store { "contiguous store" } else { "contiguous load" }, "")
            }
            () if T::IS_LANE && (!is_part || stride == 1) && is_shuffled(record, size, self.lanes) => {
                self.interleaved(source, is_store)
            }
            () if T::IS_LANE && !is_part && (stride, size) == (8, 1) => self.interleaved(source, is_store),
            () if !T::IS_LANE && record == size && has_columns && self.lanes.is_power_of_two() => {
                self.interleaved(source, is_store)
            }
            () if is_part && stride == 1 => self.one_by_one(source, is_store, USE_COLUMNS),
            () if stride == 1 => self.one_by_one(source, is_store, "a struct of numbers moves by shuffles"),
            () => self.one_by_one(source, is_store, "a stride of up to 4 takes whole loads and stores"),
        }
    }

    /// A load of whole elements, at any indices, from a table whose length is `X`.
    pub fn gather<T: Lanes, X: Extent>(&mut self, source: Source) {
        match Fetch::of::<B, T::Leaf, X>(self.lanes) {
            _ if !T::IS_LANE && !T::IS_SERIAL && is_gathered_wide::<B, T::Numbers>(self.lanes) => {
                self.note(source, WIDE, "")
            }
            _ if !T::IS_LANE => self.one_by_one(source, false, "load only the fields that the loop needs"),
            Fetch::Lookup | Fetch::LargeLookup => self.note(source, "lookup in registers", ""),
            Fetch::OneByOne => self.one_by_one(source, false, USE_SMALL_TABLE),
        }
    }

    /// As `gather`, for indices that are mostly close together.
    pub fn nearby<T: Lanes, X: Extent>(&mut self, source: Source) {
        match T::IS_LANE && has_windows::<B, T::Leaf, X>(self.lanes) {
            true => self.note(source, "whole loads and shuffles, except in the steps whose indices are far apart", ""),
            false => self.gather::<T, X>(source),
        }
    }

    /// Notes a load that a tile serves. Returns whether there is one.
    pub fn tiled(&mut self, source: Source, is_tiled: impl Fn(usize) -> bool) -> bool {
        let is_tiled = is_tiled(self.lanes);
        if is_tiled {
            self.note(source, WIDE, "");
        }
        is_tiled
    }

    /// As `gather`, for indices that mostly follow each other.
    pub fn consecutive<T: Lanes, X: Extent>(&mut self, source: Source) {
        match T::IS_LANE {
            true => self.note(source, "contiguous load, except in the steps whose indices are not consecutive", ""),
            false => self.gather::<T, X>(source),
        }
    }

    pub fn scatter<T: Lanes>(&mut self, source: Source) {
        let advice = "let each iteration store at the counter, and gather what it needs";
        match T::IS_LANE && scatters::<B, T::Leaf>() {
            true => self.note(source, "scatter instruction", advice),
            false => self.one_by_one(source, true, advice),
        }
    }

    /// `strides` are those of the arguments.
    pub fn call<F: Elemental>(&mut self, source: Source, is_repeated: bool, strides: [Option<i64>; 8]) {
        if !F::IS_BUILTIN {
            let how = if F::SHAPE.is_outlined(is_repeated) { "call, on whole vectors" } else { "inlined" };
            let advice =
                if F::HIDES_ACCESSES { "add `explain` to that function's mark, to see its accesses" } else { "" };
            self.note(source, how, advice);
            F::explain(self, strides);
        }
    }
}
