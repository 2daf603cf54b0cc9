//! Races vdsl against the specialist crate, or the intrinsics, that a user would otherwise pick. Needs AVX2.
//! Arguments, if any, name the jobs to run.

macro_rules! jobs {
    ($($job:ident)*) => {
        #[cfg(target_arch = "x86_64")]
        #[allow(clippy::precedence, clippy::needless_range_loop, clippy::type_complexity, reason = "jobs are written in many styles")]
        mod jobs {
            $(pub mod $job;)*
        }

        #[cfg(target_arch = "x86_64")]
        fn main() {
            $(if rivals::timing::is_wanted(stringify!($job)) {
                jobs::$job::main();
            })*
            rivals::report::print();
        }
    };
}

jobs! {
    adler32 alpha_blend base64_decode base64_encode bit_unpack compare_bitmap crc32 csr dot_f16 dot_i8 fft_pass filter_bitmap
    memchr3 memrchr pq_scan ray_tracer remove_bytes resize rgba_invert sgemm softmax stencil_call tree_walk utf8
}

#[cfg(not(target_arch = "x86_64"))]
fn main() {
    eprintln!("note: NOT RUN, because the rivals are for x86-64: rivals");
}
