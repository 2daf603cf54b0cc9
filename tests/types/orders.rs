//! Orders with an enum and an `Option` among their fields.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Buy,
    Sell,
}

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cents(i64);

#[vkernel(elemental)]
#[derive(Clone, Debug)]
pub struct Order {
    id: u32,
    side: Side,
    limit: Option<Cents>,
    qty: u16,
}

#[vkernel(elemental)]
impl Order {
    fn crosses(&self, price: Cents) -> bool {
        match (self.side, self.limit) {
            (_, None) => true,
            (Side::Buy, Some(l)) => l >= price,
            (Side::Sell, Some(l)) => l <= price,
        }
    }
}

twins! {
    fn fills(orders: &[Order], price: Cents) -> (Vec<u32>, i64) {
        let (mut ids, mut net) = (Vec::new(), 0);
        for o in lanes(orders) {
            if o.crosses(price) {
                ids.push(o.id);
                net += if o.side == Side::Buy { o.qty as i64 } else { -(o.qty as i64) };
            }
        }
        (ids, net)
    }
}

#[test]
fn limits_are_matched_and_compared() {
    for n in lengths() {
        let orders = data(n, 1, |bits| Order {
            id: bits as u32,
            side: [Side::Buy, Side::Sell][bits as usize % 2],
            limit: (bits % 3 != 0).then_some(Cents(bits as i64 >> 56)),
            qty: (bits >> 20) as u16,
        });
        same!(k => k::fills(&orders, Cents(5)));
    }
}
