use vdsl::prelude::*;

#[vkernel(elemental)]
#[derive(Clone, Copy, Default)]
struct V {
    x: f32,
    y: f32,
}

#[derive(Clone, Copy)]
struct U {
    x: f32,
}

mod summed {
    use super::*;

    #[vkernel(elemental)]
    impl std::ops::AddAssign for V {
        fn add_assign(&mut self, o: V) {
            self.x += o.x;
        }
    }
    #[vkernel]
    fn k(vs: &[V]) -> V {
        let mut s = V::default();
        for v in lanes(vs) {
            s += *v;
        }
        s
    }
}

mod changed_by_all_lanes {
    use super::*;

    #[vkernel(elemental)]
    impl V {
        fn next(&mut self) -> f32 {
            self.x += 1.0;
            self.x
        }
    }
    #[vkernel]
    fn k(o: &mut [f32], mut r: V) {
        for v in lanes(o) {
            *v = r.next();
        }
    }
}

mod unmarked_function {
    use super::*;

    impl V {
        fn new(x: f32) -> V {
            V { x, y: x }
        }
    }
    #[vkernel]
    fn k(o: &mut [V]) {
        for i in lanes(0..o.len()) {
            o[i] = V::new(i as f32);
        }
    }
}

fn main() {}
