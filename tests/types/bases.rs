//! An enum with discriminants.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Base {
    A = b'A',
    C = b'C',
    G = b'G',
    T = b'T',
}

#[vkernel(elemental)]
impl Base {
    fn parse(b: u8) -> Option<Base> {
        use Base::*;
        Some(match b.to_ascii_uppercase() {
            b'A' => A,
            b'C' => C,
            b'G' => G,
            b'T' => T,
            _ => return None,
        })
    }
    fn complement(self) -> Self {
        match self {
            Self::A => Self::T,
            Self::T => Self::A,
            Self::C => Self::G,
            Self::G => Self::C,
        }
    }
    fn is_gc(self) -> bool {
        matches!(self, Base::G | Base::C)
    }
}

twins! {
    fn revcomp(s: &[u8]) -> (Vec<u8>, usize) {
        (
            lanes(s).rev().map(|&b| Base::parse(b).map_or(b'N', |b| b.complement() as u8)).collect(),
            lanes(s).filter_map(|&b| Base::parse(b)).filter(|b| b.is_gc()).count(),
        )
    }
}

#[test]
fn bases_are_parsed_and_cast() {
    for n in lengths() {
        let text = data(n, 1, |bits| b"ACGTacgtN"[bits as usize % 9]);
        same!(k => k::revcomp(&text));
    }
}
