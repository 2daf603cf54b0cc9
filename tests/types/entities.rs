//! An enum that is changed in place.

use crate::support::{data, lengths};
use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Idle,
    Chasing { target: u32, ticks: u8 },
    Dead,
}

#[vkernel(elemental)]
#[derive(Clone, Debug)]
pub struct Mob {
    hp: i16,
    state: State,
}

#[vkernel(elemental)]
impl Mob {
    fn hit(&mut self, by: u32, damage: i16) {
        if self.state == State::Dead {
            return;
        }
        self.hp -= damage;
        match &mut self.state {
            _ if self.hp <= 0 => self.state = State::Dead,
            State::Chasing { ticks, .. } => *ticks = ticks.saturating_add(1),
            s => *s = State::Chasing { target: by, ticks: 0 },
        }
    }
}

twins! {
    fn blast(ms: &mut [Mob]) {
        lanes(ms).for_each(|m| m.hit(7, 10));
    }
}

#[test]
fn variants_change_through_a_reference() {
    for n in lengths() {
        let states = [
            State::Idle,
            State::Dead,
            State::Chasing { target: 1, ticks: 255 },
            State::Chasing { target: 2, ticks: 3 },
        ];
        let mobs = data(n, 1, |bits| Mob { hp: (bits % 41) as i16, state: states[bits as usize % 4] });
        same!(k => { let mut mobs = mobs.clone(); k::blast(&mut mobs); mobs });
    }
}
