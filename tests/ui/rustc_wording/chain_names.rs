use vdsl::prelude::*;

mod own_any {
    use vdsl::prelude::*;

    trait Always: Sized {
        fn any(self, _: impl FnMut(&i32) -> bool) -> bool {
            true
        }
    }

    impl Always for std::slice::Iter<'_, i32> {}

    #[vkernel]
    fn search(xs: &[i32]) -> bool {
        lanes(xs).any(|x| *x == 0)
    }
}

mod mem {
    pub fn swap<T>(_: &mut T, _: &mut T) {}
}

#[vkernel]
fn own_swap(pairs: &mut [(u8, u8)]) {
    for (a, b) in lanes(pairs) {
        mem::swap(a, b);
    }
}

#[vkernel]
fn unwritten_option(xs: &[Option<i32>]) -> bool {
    fn is_whole(all: Option<Vec<i32>>) -> bool {
        all.is_some()
    }
    is_whole(lanes(xs).map(|_| Some(1)).collect())
}

fn log(_: &str) {}

#[vkernel]
fn returns_after_all(xs: &[i32]) {
    for &x in lanes(xs) {
        if x < 0 {
            log("negative");
        }
    }
}

fn main() {}
