use vdsl::vkernel;

#[vkernel]
async fn asynchronous() {}

#[vkernel]
const fn constant() -> u8 {
    1
}

#[vkernel]
#[track_caller]
fn tracked(xs: &[u8]) -> impl Iterator<Item = &u8> {
    xs.iter()
}

#[vkernel]
struct NotAFunction;

#[vkernel]
impl NotAFunction {
    fn method() {}
}

trait Declared {
    #[vkernel]
    fn without_body(&self);
}

// Callers of a refused kernel get no error of their own.
fn main() {
    let _: u8 = constant() + tracked(&[1]).next().unwrap();
    NotAFunction::method();
}
