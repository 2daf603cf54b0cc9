//! Each target's copy of a kernel has the instructions that it should, and no intrinsic is left as a call.

#[path = "../support/mod.rs"]
mod support;

mod listing;
mod vectors;

use listing::Listing;
use support::{emulated, not_run};
use vdsl::Target::{self, Avx2, Avx512, Neon, Sse42};

const COLUMNS: [Target; 4] = [Sse42, Avx2, Avx512, Neon];

/// By the kernel's name in `kernels/src/lib.rs`, what the copy for each of `COLUMNS` must contain.
///
/// A pattern is a mnemonic, or several with `|` between them, and then any text that its operands must have. A
/// mnemonic also matches those that start with it. `!` before a pattern forbids it, and `,` separates patterns.
const EXPECTED: &[(&str, [&str; 4])] = &[
    ("ordinary_rust", ["popcnt, !vfmadd", "vfmadd", "vfmadd", "fmadd"]),
    ("sad", ["psadbw", "vpsadbw ymm", "vpsadbw zmm", "uabd|uabal"]),
    ("keep_positive", ["pshufb", "vpermd|vpermps ymm", "vpcompressd zmm", "tbl"]),
    ("fused_dot", ["mulpd", "vfmadd ymm", "vfmadd zmm, vmov {z}", "fmla .4s"]),
    ("unfused", ["mulps", "vmulps ymm, !vfmadd", "vmulps zmm, !vfmadd", "fmul .4s, !fmla|fmadd"]),
    ("dot_i16", ["pmaddwd", "vpmaddwd ymm", "vpmaddwd zmm", "smull|smlal"]),
    ("small_table", ["pshufb", "vpshufb ymm", "vpshufb zmm", "tbl"]),
    ("green", ["pshufb", "vpshufb ymm", "vpshufb zmm, vpermb zmm", "ld3"]),
    (
        "gray",
        ["pmaddubsw, !pmullw", "vpmaddubsw ymm, !vpmullw", "vpmaddubsw zmm, vpermt2b zmm, !vpmullw", "ld3, umlal"],
    ),
    ("find", ["pcmpeqb, pmovmskb", "vpcmpeqb ymm, tzcnt", "vpcmpeqb zmm, kortest, !vpmovm2b", "cmeq .16b, umaxp"]),
    (
        "halvings",
        [
            "psubd, !blendv",
            "vpsubd ymm, !vblendv, !vpackssdw",
            "vpaddd zmm, vpaddd {%k, kortest, !vpmovd2m, !vpmovm2d",
            "sub .4s, !bsl|bit|bif",
        ],
    ),
    ("remainder", ["cvttpd2dq", "vcvttpd2dq ymm", "vcvttpd2dq zmm", "fdiv .2d"]),
    ("add_alpha", ["pshufb", "vpshufb ymm", "vpshufb zmm", "ld3, st4, !tbl"]),
    ("interleave", ["unpcklps|punpckldq", "vunpcklps|vpunpckldq ymm", "vperm zmm, !vextract", "st2, !tbl"]),
    ("relu", ["maxps, !blendv", "vmaxps ymm, !vblendv", "vmaxps zmm, !vcmp", "fcmgt|fmax .4s"]),
    ("to_long", ["roundpd, !cvttsd2si", "vroundpd ymm, !vcvttsd2si", "vcvttpd2qq zmm", "fcvtzs .2d"]),
    ("filter", ["pshufb", "vpermd|vpermps ymm", "vpcompressd zmm, vmov ) {%k", "tbl"]),
    ("take", ["movups|movdqu", "vmov ymm, !vpgather|vgather", "vmov zmm, !vpgather|vgather", "stp|str q"]),
    ("offsets", ["paddq", "vpaddq ymm, !vpinsrq", "vpaddq zmm, !vpinsrq", "add .2d"]),
    ("remove_spaces", ["pshufb", "vpshufb, !vpcompress", "vpcompressb zmm", "tbl"]),
    ("base64_digits", ["pshufb", "vpshufb ymm", "vpermb zmm", "tbl"]),
    ("join_planes", ["pshufb", "vpshufb ymm", "vpshufb zmm, vpermb zmm", "st3"]),
    ("dot_i8", ["pmaddwd", "vpmaddwd ymm", "vpdpbusd zmm, vpmaddwd zmm", "sdot"]),
    ("population", ["psadbw", "vpsadbw ymm", "vpopcntq zmm", "cnt"]),
    ("fold_crc", ["pclmulqdq", "vpclmulqdq ymm", "vpclmulqdq zmm", "pmull, pmull2"]),
    ("adler", ["psadbw, pmaddubsw", "vpsadbw ymm, vpmaddubsw ymm", "vpsadbw zmm", "uaddlp|udot|uadalp"]),
    (
        "row_products",
        ["unpcklps|punpckldq", "vunpcklps|vpunpckldq ymm", "vunpcklps|vpunpckldq|vperm zmm", "zip1|trn1|ld4"],
    ),
    ("unpack", ["!movdq", "vpermd|vpermps ymm, vpsrlvd ymm", "vperm zmm, vpsrlvd zmm", "!ushl"]),
    ("histogram", ["!movdq", "!vmov", "!vmov", "!ldp q"]),
];

fn check(triple: &str, targets: &[Target]) {
    if emulated() {
        return not_run("the assembly test", "the emulator has no compiler");
    }
    let Some(listing) = Listing::build(triple) else {
        return not_run(&format!("the assembly of {targets:?}"), &format!("the Rust target {triple} is not installed"));
    };
    let mut faults: Vec<String> = listing.intrinsic_calls().map(|call| format!("not inlined: {call}")).collect();
    for (kernel, copies) in EXPECTED.iter().chain(vectors::EXPECTED) {
        for (target, patterns) in COLUMNS.iter().zip(copies).filter(|(target, _)| targets.contains(target)) {
            let code = listing.copy(kernel, *target);
            for pattern in patterns.split(',').map(str::trim) {
                let found = code.iter().any(|line| matches(line, pattern.trim_start_matches('!')));
                if found == pattern.starts_with('!') {
                    faults.push(format!("{kernel} on {target} does not meet `{pattern}`"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "in {}:\n{}", listing.path.display(), faults.join("\n"));
}

fn matches(instruction: &str, pattern: &str) -> bool {
    let (mnemonics, operands) = pattern.split_once(' ').unwrap_or((pattern, ""));
    mnemonics.split('|').any(|mnemonic| instruction.starts_with(mnemonic)) && instruction.contains(operands)
}

#[test]
fn x86_64() {
    check("x86_64-unknown-linux-gnu", &[Sse42, Avx2, Avx512]);
}

#[test]
fn aarch64() {
    check("aarch64-unknown-linux-gnu", &[Neon]);
}
