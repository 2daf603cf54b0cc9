use vdsl::vkernel;

#[vkernel(fast)]
fn unknown() {}

#[vkernel(lanes = 8, lanes = 16)]
fn repeated() {}

#[vkernel(targets = "avx2")]
fn targets_as_value() {}

#[vkernel(targets("avx2"))]
fn target_as_string() {}

#[vkernel(targets(avx2, sve))]
fn unknown_target() {}

#[vkernel(lanes(8))]
fn lanes_as_list() {}

#[vkernel(lanes = 0)]
fn no_lanes() {}

#[vkernel(crate = "vdsl")]
fn crate_as_string() {}

#[vkernel(elemental = true)]
fn flag_with_value() {}

#[vkernel("avx2")]
fn not_a_name() {}

// Callers of a refused kernel get no error of their own.
fn main() {
    unknown();
}
