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

mod unmarked_result {
    use super::*;

    #[vkernel(elemental)]
    fn f(x: f32) -> U {
        U { x }
    }
}

mod unmarked_type {
    use super::*;

    impl U {
        fn size(self) -> f32 {
            self.x
        }
    }
    #[vkernel]
    fn k(us: &[U], o: &mut [f32]) {
        for i in lanes(0..us.len()) {
            o[i] = us[i].size();
        }
    }
}

mod unmarked_method {
    use super::*;

    impl V {
        fn norm(self) -> f32 {
            self.x
        }
    }
    #[vkernel]
    fn k(us: &[V], o: &mut [f32]) {
        for i in lanes(0..us.len()) {
            o[i] = us[i].norm();
        }
    }
}

mod unmarked_operator {
    use super::*;

    impl std::ops::Add for V {
        type Output = V;
        fn add(self, _: V) -> V {
            self
        }
    }
    #[vkernel]
    fn k(o: &mut [V], d: V) {
        for v in lanes(o) {
            *v = *v + d;
        }
    }
}

mod dropped {
    use super::*;

    #[vkernel(elemental)]
    struct W {
        a: f32,
    }
    impl Drop for W {
        fn drop(&mut self) {}
    }
}

mod unmarked_trait {
    use super::*;

    trait T {
        fn f(&self, x: f32) -> f32;
    }
    #[vkernel]
    fn k<A: T>(a: &A, o: &mut [f32]) {
        for v in lanes(o) {
            *v = a.f(*v);
        }
    }
}

mod marked_impl_of_an_unmarked_trait {
    use super::*;

    trait T {
        fn f(&self, x: f32) -> f32;
    }
    #[vkernel(elemental)]
    impl T for V {
        fn f(&self, x: f32) -> f32 {
            x
        }
    }
}

#[vkernel(elemental)]
#[derive(Clone, Copy, PartialEq)]
struct Level(f32);

#[vkernel]
fn changes_of_a_struct(levels: &[Level], mut last: Level) -> usize {
    let mut changes = 0;
    for &level in lanes(levels) {
        if level != last {
            last = level;
            changes += 1;
        }
    }
    changes
}

fn main() {}
