//! The rows for the kernels in `kernels/src/vectors.rs`.

/// The patterns for x86, and that no lane goes through a general register or the stack.
macro_rules! whole {
    ($patterns:literal) => {
        concat!($patterns, ", !pextr|vpextr|pinsr|vpinsr|extractps|vextractps|insertps|vinsertps, !mov|vmov (%rsp)")
    };
}

#[rustfmt::skip]
pub const EXPECTED: &[(&str, [&str; 4])] = &[
    ("cross", [whole!("shufps, mulps"), whole!("vmulps"), whole!("vmulps"), "fmul .4s"]),
    ("assign_xyz", [
        whole!("blendps, !shuf|pshuf"), whole!("vblendps, !vshuf|vpshuf|vperm"),
        whole!("vblendps, !vshuf|vpshuf|vperm"),
        "mov .s[3], !umov|fmov|tbl",
    ]),
    ("add_halves", [
        whole!("addpd, !shuf|pshuf|unpck|blend"), whole!("vaddpd ymm, !vshuf|vperm|vextract|vinsert"),
        whole!("vaddpd zmm, !vshuf|vperm|vextract|vinsert"), "fadd .2d, !ext|zip|umov|fmov|tbl",
    ]),
    ("transpose", [
        whole!("unpck|punpck, !movss"), whole!("vunpck|vpunpck, !vmovss"), whole!("vunpck|vpunpck|vperm, !vmovss"),
        "zip1, zip2, !umov|fmov|tbl",
    ]),
    ("interleave_bytes", [whole!("punpcklbw"), whole!("vpunpcklbw ymm"), whole!("vpunpcklbw ymm"), "zip1 .16b, !tbl"]),
    ("compress_words", [whole!("pshufb, !j"), whole!("vpermd|vpermps, !j"), "vpcompressd, !j", "tbl"]),
    ("compress_bytes", [whole!("pshufb, !j"), whole!("vpshufb, !j"), "vpshufb, vpcompressb", "tbl"]),
    ("expand_shorts", [whole!("pshufb, !j"), whole!("vpshufb, !j"), "vpshufb, vpexpandw", "tbl"]),
    ("double_partial", ["addps", "vpmaskmov|vmaskmov", "vmov {%k1}, vaddps zmm, !j", "fadd .4s"]),
    ("vector_sad", ["psadbw", "vpsadbw ymm", "vpsadbw ymm", "uabd|sabd"]),
    ("look_up_bytes", [whole!("pshufb"), whole!("vpshufb ymm"), "vpshufb ymm, vpermb zmm", "tbl"]),
    ("escape_times", [
        "blendvps, !pack", whole!("vblendvps ymm, !vpack|vinsert|vextract"), "vaddps {%k", "bit|bif|bsl, !xtn",
    ]),
    ("inlined_callee", [
        "mulps, !call|jmp 5sse42", "vmulps ymm, !call|jmp 4avx2", "vmulps ymm, !call|jmp 6avx512", "fmul .4s",
    ]),
    ("callee_gives_vectors", [
        "mulps, !call|jmp 5sse42", "vmulps ymm, !call|jmp 4avx2", "vmulps ymm, !call|jmp 6avx512", "fmul .4s",
    ]),
    ("unseen_fields", [
        "sqrtps, psadbw", "vsqrtps ymm, vpsadbw ymm, !call", "vsqrtps ymm, vpsadbw ymm, !call", "fsqrt .4s",
    ]),
    ("transpose_eight", [
        "unpck|punpck, !movss", whole!("vunpck|vpunpck, !vmovss"), whole!("vunpck|vpunpck|vperm, !vmovss"),
        "zip1, zip2, !umov|fmov|tbl",
    ]),
    ("slide_bytes", [whole!("palignr"), whole!("vpalignr"), whole!("vpalignr"), "ext .16b"]),
    ("sum_eights", [whole!("psadbw"), whole!("vpsadbw ymm"), whole!("vpsadbw ymm"), "uaddlp"]),
    ("generic_shuffles", ["pshufb, shufps, !pinsr", whole!("vpshufb, vperm"), whole!("vpshufb, vperm"), "tbl, !umov|ld1"]),
    ("three_lanes", ["divps, !mov (%rsp)", "vdivps, !vmov (%rsp)", "vdivps, !vmov (%rsp)", "fdiv .4s"]),
];
