use vdsl::prelude::*;

#[vkernel]
#[unsafe(no_mangle)]
pub fn math(xs: &mut [f64]) {
    for x in lanes(xs.iter_mut()) {
        *x = x.sin() * x.exp();
    }
}
