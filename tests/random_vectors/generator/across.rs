//! Operations across lanes. Like swizzles, they read parameters only.

use super::machine::{Int, Lanes, slot};
use super::{Code, Generator, code};

fn carryless(x: i128, y: i128) -> u128 {
    (0..64).filter(|bit| y >> bit & 1 == 1).fold(0, |product, bit| product ^ (x as u64 as u128) << bit)
}

impl Generator {
    pub fn across_lanes(&mut self) -> Code<Lanes> {
        let (ty, lanes, at) = (self.types[0], self.lanes, self.random.usize(..self.lanes));
        type Lane = Box<dyn Fn([&Lanes; 3], usize) -> i128>;
        let (text, lane): (String, Lane) = one_of! { self;
            2 => (format!("a.slide::<{at}>(b)"), Box::new(move |[a, b, _], k| [&a[..], b].concat()[k + at])),
            1 if lanes <= 8 => (
                format!("Simd::transpose([{}])[{at}]", ["a", "b"].repeat(lanes)[..lanes].join(", ")),
                Box::new(move |rows, k| rows[k % 2][at]),
            ),
            1 => (
                format!("a.cast::<i32>().add_products(wide.cast::<i16>(), wide.cast::<i16>()).cast::<{ty}>()"),
                Box::new(|[a, _, wide], k| {
                    let [short, word] = [16, 32].map(|bits| Int { bits, signed: true });
                    word.wrap(a[k] + short.wrap(wide[2 * k]).pow(2) + short.wrap(wide[2 * k + 1]).pow(2))
                }),
            ),
            1 if lanes % 2 == 0 => (
                format!("a.cast::<u64>().clmul_{}(b.cast::<u64>()).cast::<{ty}>()", ["even", "odd"][at % 2]),
                Box::new(move |[a, b, _], k| {
                    let factor = k / 2 * 2 + at % 2;
                    (carryless(a[factor], b[factor]) >> (k % 2 * 64)) as i128
                }),
            ),
        };
        code(text, move |machine| {
            let parameters = [slot::A, slot::B, slot::WIDE].map(|slot| &machine.variables[&slot]);
            Some((0..lanes).map(|k| ty.wrap(lane(parameters, k))).collect())
        })
    }

    /// It combines lanes, and so comes before any mask.
    pub fn prefix_xor(&mut self) -> Code<()> {
        code("m = m.prefix_xor();\n".into(), |machine| {
            let mask = machine.place(slot::MASK);
            (1..mask.len()).for_each(|k| mask[k] ^= mask[k - 1]);
            Some(())
        })
    }
}
