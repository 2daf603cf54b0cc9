//! Containers that are quick to compile. Every user builds this crate, without optimisation, and std's versions
//! instantiate several times as much code for each of its thirty kinds of map and its many iterators.

use proc_macro2::TokenStream;
use quote::{ToTokens, TokenStreamExt};
use std::cmp::Ordering;

/// `collect` into a `Vec` or a `TokenStream`.
pub trait Collect: Iterator + Sized {
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        for item in self {
            items.push(item);
        }
        items
    }

    fn collect_tokens(self) -> TokenStream
    where
        Self::Item: ToTokens,
    {
        let mut tokens = TokenStream::new();
        tokens.append_all(self);
        tokens
    }

    fn try_collect_vec<T>(self) -> syn::Result<Vec<T>>
    where
        Self: Iterator<Item = syn::Result<T>>,
    {
        let mut items = Vec::new();
        for item in self {
            items.push(item?);
        }
        Ok(items)
    }
}

impl<I: Iterator> Collect for I {}

/// Entries in the order of their keys.
#[derive(Clone, PartialEq)]
pub struct Map<K, V>(Vec<(K, V)>);

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Ord, V> Map<K, V> {
    /// Where the key is, or else where it would go.
    fn position(&self, key: &K) -> (usize, bool) {
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.0[middle].0.cmp(key) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return (middle, true),
                Ordering::Greater => high = middle,
            }
        }
        (low, false)
    }

    pub fn entries(&self) -> &[(K, V)] {
        &self.0
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.position(key).1
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        let (k, true) = self.position(key) else { return None };
        Some(&self.0[k].1)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let (k, true) = self.position(key) else { return None };
        Some(&mut self.0[k].1)
    }

    pub fn get_or_insert(&mut self, key: K, value: V) -> &mut V {
        let (k, found) = self.position(&key);
        if !found {
            self.0.insert(k, (key, value));
        }
        &mut self.0[k].1
    }

    pub fn get_or_insert_with(&mut self, key: K, make: &mut dyn FnMut() -> V) -> &mut V {
        let (k, found) = self.position(&key);
        if !found {
            self.0.insert(k, (key, make()));
        }
        &mut self.0[k].1
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.position(&key) {
            (k, true) => self.0[k].1 = value,
            (k, false) => self.0.insert(k, (key, value)),
        }
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (k, true) = self.position(key) else { return None };
        Some(self.0.remove(k).1)
    }
}

#[derive(Clone, PartialEq)]
pub struct Set<K>(Map<K, ()>);

impl<K> Default for Set<K> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<K: Ord> Set<K> {
    pub fn len(&self) -> usize {
        self.0.0.len()
    }

    pub fn contains(&self, key: &K) -> bool {
        self.0.contains_key(key)
    }

    /// Gives whether the key is new.
    pub fn insert(&mut self, key: K) -> bool {
        let before = self.len();
        self.0.insert(key, ());
        self.len() > before
    }
}
