//! Filters and aggregates a generated table of orders, column by column:
//!
//! ```sql
//! SELECT count(*), sum(quantity * price), max(quantity * price)
//! FROM orders JOIN products USING (product) WHERE day BETWEEN 90 AND 180 AND quantity >= 10
//! ```
//!
//! `cargo run --release --example query [ROWS]`

mod support;

use std::process::ExitCode;
use support::Result;
use vdsl::prelude::*;

const PRODUCTS: u32 = 1000;

pub struct Orders {
    day: Vec<u16>,
    quantity: Vec<u8>,
    product: Vec<u32>,
}

impl Orders {
    fn generate(rows: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            day: (0..rows).map(|_| random.u16(0..365)).collect(),
            quantity: (0..rows).map(|_| random.u8(1..=50)).collect(),
            product: (0..rows).map(|_| random.u32(0..PRODUCTS)).collect(),
        }
    }
}

support::kernels! {
    /// Each `push` is a compress.
    pub fn filter(orders: &Orders) -> (Vec<u32>, Vec<u8>) {
        let (mut products, mut quantities) = (Vec::new(), Vec::new());
        for i in lanes(0..orders.day.len()) {
            if matches!(orders.day[i], 90..=180) && orders.quantity[i] >= 10 {
                products.push(orders.product[i]);
                quantities.push(orders.quantity[i]);
            }
        }
        (products, quantities)
    }

    /// The join is a gather.
    pub fn aggregate(products: &[u32], quantities: &[u8], prices: &[u32]) -> (u64, u32) {
        let (mut total, mut largest) = (0u64, 0u32);
        for i in lanes(0..products.len()) {
            let value = quantities[i] as u32 * prices[products[i] as usize];
            total += value as u64;
            largest = largest.max(value);
        }
        (total, largest)
    }
}

fn query() -> Result {
    let rows = support::arguments("[ROWS]", |arguments| Ok(arguments.opt_free_from_str()?.unwrap_or(1_000_000)))?;
    if rows > 100_000_000 {
        return Err("the number of rows must be at most 100000000".into());
    }
    let orders = Orders::generate(rows);
    let prices: Vec<u32> = (0..PRODUCTS).map(|product| 99 + 25 * product).collect();
    let (products, quantities) = support::race("filter", || filter(&orders), || plain::filter(&orders))?;
    let (total, largest) = support::race(
        "aggregate",
        || aggregate(&products, &quantities, &prices),
        || plain::aggregate(&products, &quantities, &prices),
    )?;
    println!("count {}, sum {total}, max {largest}", products.len());
    Ok(())
}

fn main() -> ExitCode {
    support::exit(query())
}
