//! Chains of swizzles. They are of parameters only, since other vectors have no set value in inactive lanes.

use super::machine::{Lanes, slot};
use super::{Code, Generator, code};

#[derive(Clone)]
struct Chain {
    text: String,
    slot: usize,
    /// For each lane, the parameter's lane.
    lanes: Vec<usize>,
    /// For each lane, its place in the first vector of the chain that is as long as the masks.
    guards: Option<Vec<usize>>,
}

impl Generator {
    fn parameter(&mut self, may_be_unseen: bool) -> Chain {
        let (name, slot, length) = one_of! { self;
            2 => ("a", slot::A, self.lanes),
            2 => ("b", slot::B, self.lanes),
            2 => ("wide", slot::WIDE, 2 * self.lanes),
            1 if may_be_unseen => ("state.unseen", slot::UNSEEN, self.lanes),
        };
        let lanes: Vec<_> = (0..length).collect();
        Chain { text: name.into(), slot, guards: (length == self.lanes).then(|| lanes.clone()), lanes }
    }

    /// Adds a swizzle of `count` lanes, if there is one.
    fn extended(&mut self, chain: &Chain, count: usize, distinct: bool) -> Option<Chain> {
        let (length, is_seen) = (chain.lanes.len(), chain.slot != slot::UNSEEN);
        let (name, picked): (String, Vec<usize>) = if length == 2 * count && count > 1 && self.random.u8(..4) > 0 {
            let halves = [("lo", 0, 1), ("hi", count, 1), ("even", 0, 2), ("odd", 1, 2)];
            let (name, first, step) = self.pick(&halves[..if is_seen { 4 } else { 2 }]);
            (name.into(), (0..count).map(|k| first + k * step).collect())
        } else {
            let mut picked: Vec<_> = (0..length.min(16)).collect();
            self.random.shuffle(&mut picked);
            if !distinct {
                picked = (0..16).map(|_| self.pick(&picked)).collect();
            }
            let picked = picked.get(..count)?.to_vec();
            let has_letters = is_seen && count <= 4 && picked.iter().all(|&lane| lane < 4);
            // On an unseen vector, a name without a digit would be taken for a field.
            picked.iter().find(|&&lane| is_seen || lane < 10)?;
            let (prefix, letters) =
                if has_letters { ("", self.pick(&["xyzw", "rgba"])) } else { ("s", "0123456789abcdef") };
            (picked.iter().fold(prefix.to_string(), |name, &lane| name + &letters[lane..=lane]), picked)
        };
        let follow = |lanes: &Vec<usize>| picked.iter().map(|&lane| lanes[lane]).collect();
        let guards = chain.guards.as_ref().map(follow).or_else(|| (count == self.lanes).then(|| (0..count).collect()));
        Some(Chain { text: format!("{}.{name}", chain.text), slot: chain.slot, lanes: follow(&chain.lanes), guards })
    }

    /// One to three swizzles, which end with `count` lanes if that is given.
    fn chain(&mut self, count: Option<usize>, is_assigned: bool) -> Option<Chain> {
        let mut chain = self.parameter(is_assigned);
        for left in (0..self.random.usize(1..=3)).rev() {
            let length = chain.lanes.len();
            let any = self.random.usize(2..=length);
            let free = self.pick(&[self.lanes, (length / 2).max(2), any]);
            chain = self.extended(&chain, count.filter(|_| left == 0).unwrap_or(free), is_assigned)?;
        }
        Some(chain)
    }

    /// A vector of `count` lanes, or for one lane a scalar.
    pub fn swizzled(&mut self, count: usize) -> Code<Lanes> {
        let chain = (0..20).find_map(|_| self.chain(Some(count), false));
        let Some(Chain { text, slot, lanes, .. }) = chain else {
            let text = format!("Simd::<{}, {count}>::iota()", self.types[0]);
            return code(text, move |_| Some((0..count as i128).collect()));
        };
        code(text, move |machine| {
            let picked: Lanes = lanes.iter().map(|&lane| machine.get(slot)[lane]).collect();
            Some(if count == 1 { machine.splat(picked[0]) } else { picked })
        })
    }

    pub fn swizzle_assignment(&mut self) -> Code<()> {
        let (Chain { text, slot, lanes, .. }, guards) = loop {
            match self.chain(None, true) {
                Some(chain) if chain.lanes.len() == self.lanes => break (chain, (0..self.lanes).collect()),
                Some(ref chain @ Chain { guards: Some(ref guards), .. }) => break (chain.clone(), guards.clone()),
                _ => {}
            }
        };
        let (ty, count, operator) = (self.types[0], lanes.len(), self.pick(&["", "", "+", "^", "/"]));
        let value = one_of! { self;
            4 if count == self.lanes => self.vector(ty),
            2 => self.swizzled(count),
            1 => self.after_statements(|generator| generator.swizzled(count)),
        };
        code(format!("{text} {operator}= {};\n", value.text), move |machine| {
            let (value, mut whole) = ((value.run)(machine)?, machine.get(slot));
            for k in (0..count).filter(|&k| machine.is_active(guards[k])) {
                whole[lanes[k]] = ty.apply(operator, whole[lanes[k]], value[k])?;
            }
            *machine.place(slot) = whole;
            Some(())
        })
    }
}
