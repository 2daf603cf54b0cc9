//! A packed struct, a method with a slice's name, and an enum that is stored.

use crate::support::{data, filled, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct Header {
    ttl: u8,
    len: u16,
    dst: u32,
}

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug)]
pub struct Cidr {
    net: u32,
    bits: u8,
}

#[vkernel(elemental)]
impl Cidr {
    fn contains(&self, a: u32) -> bool {
        self.bits == 0 || (a ^ self.net) >> (32 - self.bits) == 0
    }
}

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, Default)]
pub enum Verdict {
    #[default]
    Drop,
    Expired,
    Forward {
        port: u8,
        ttl: u8,
    },
}

twins! {
    fn route(hs: &[Header], table: &[(Cidr, u8)], out: &mut [Verdict]) {
        for (h, v) in lanes(hs.iter().zip(out)) {
            *v = Verdict::default();
            let Some(ttl) = h.ttl.checked_sub(1) else {
                *v = Verdict::Expired;
                continue;
            };
            for (cidr, port) in table {
                if cidr.contains(h.dst) {
                    *v = Verdict::Forward { port: *port, ttl };
                    break;
                }
            }
        }
    }
}

#[test]
fn verdicts_are_stored() {
    for n in lengths() {
        let headers = data(n, 1, |bits| Header { ttl: bits as u8 % 4, len: 9, dst: (bits >> 8) as u32 });
        let table = data(5, 2, |bits| (Cidr { net: bits as u32, bits: 2 + (bits % 2) as u8 }, (bits >> 40) as u8));
        same!(k => filled(n, |out| k::route(&headers, &table, out)));
    }
}
