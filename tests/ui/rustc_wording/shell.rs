use vdsl::vkernel;

#[vkernel]
fn body_is_not_unsafe(xs: &[u8]) -> u8 {
    *xs.get_unchecked(0)
}

#[vkernel]
fn type_error_appears_once(x: u8) -> u32 {
    x
}

#[vkernel]
fn parameter_is_not_mutable(x: u8) -> u8 {
    x += 1;
    x
}

fn main() {}
