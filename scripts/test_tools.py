#!/usr/bin/env python3
"""Looks at the kernels of tests/tools with a maintainer's tools. For x86-64 Linux.

Usage: test_tools.py CHECK...

`coverage` needs `llvm-cov` and `llvm-profdata` of rustc's LLVM, and `editor` needs `rust-analyzer` and `rust-src`.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from language_server import Editor

ROOT = Path(__file__).resolve().parent.parent
CRATE = ROOT / "tests/tools"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "tools"
ENVIRONMENT = os.environ | {"CARGO_TARGET_DIR": str(TARGET), "CARGO_INCREMENTAL": "0"}


def run(*command: str | Path, status: int = 0, **variables: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, cwd=CRATE, env=ENVIRONMENT | variables, capture_output=True, text=True)
    assert done.returncode == status, f"{command} ended with {done.returncode}:\n{done.stderr}"
    return done


def without_marks(source: str) -> str:
    return re.sub(r"#\[vkernel.*\]", "//", source)


def explain() -> None:
    said = run("cargo", "run", "--quiet", "--release", "--bin", "explain", VDSL_TARGET="sse42").stderr
    assert said == (CRATE / "explain.txt").read_text(), f"explain.txt should perhaps be:\n{said}"


def names() -> None:
    run("cargo", "build", "--release", "--bin", "names")
    symbols = run("nm", "--demangle", TARGET / "release/names").stdout
    for kernel in ["names::add_to", "names::Filter::apply"]:
        for target in ["sse42", "avx2", "avx512"]:
            assert f" {kernel}::{target}" in symbols, f"there is no symbol {kernel}::{target}"
    trace = run(TARGET / "release/names", status=101, RUST_BACKTRACE="1", VDSL_TARGET="sse42").stderr
    assert "names::add_to::sse42" in trace, trace


def lints() -> None:
    def findings(source: str) -> set[tuple[int, str]]:
        file = TARGET / "linted.rs"
        file.write_text(source)
        library = max((TARGET / "debug/deps").glob("libvdsl-*.rmeta"), key=os.path.getmtime)
        options = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "--error-format=json", "--cap-lints=warn"]
        options += ["--out-dir", TARGET, "-L", library.parent, f"--extern=vdsl={library}"]
        lines = run("clippy-driver", file, *options).stderr
        messages = map(json.loads, lines.splitlines())
        return {(each["spans"][0]["line_start"], each["code"]["code"]) for each in messages if each["code"]}

    run("cargo", "check", "--lib")
    source = (CRATE / "src/lib.rs").read_text()
    marked, plain = findings(source), findings(without_marks(source))
    assert {"clippy::ptr_arg", "clippy::needless_return", "clippy::missing_panics_doc"} <= {lint for _, lint in plain}
    assert marked == plain, f"only with the attribute: {marked - plain}; only without: {plain - marked}"


def coverage() -> None:
    raw, merged, program = TARGET / "coverage.profraw", TARGET / "coverage.profdata", TARGET / "release/coverage"
    run("cargo", "rustc", "--release", "--bin", "coverage", "--", "-Cinstrument-coverage")
    run(program, LLVM_PROFILE_FILE=str(raw))
    run("llvm-profdata", "merge", raw, "-o", merged)
    file = CRATE / "src/bin/coverage.rs"
    report = run("llvm-cov", "export", "--format=lcov", program, "--instr-profile", merged, file).stdout
    counts = {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", report, re.M)}
    for number, line in enumerate(file.read_text().splitlines(), 1):
        expected, count = re.search(r"// runs (\d+)$", line), counts.get(number)
        is_right = count == int(expected[1]) if expected else count != 0 or line.strip() == "}"
        assert is_right, f"line {number} has the count {count}: {line}"


def editor() -> None:
    file = CRATE / "src/bin/editor.rs"
    lines, client = file.read_text().splitlines(), Editor(CRATE, file, ENVIRONMENT)
    assert client.errors() == [], client.errors()
    for number, line in enumerate(lines):
        if case := re.fullmatch(r"( +)// type (.*) => (.*)", line):
            typed, ending = case[1] + case[2], ")" * (case[2].count("(") - case[2].count(")")) + ";"
            client.show("\n".join([*lines[:number], typed + ending, *lines[number + 1 :]]))
            offered = client.completions(number, len(typed))
            assert set(case[3].split()) <= offered, f"after `{case[2]}`, the editor offers {sorted(offered)}"
            hidden = {name for name in offered if name.startswith("__")}
            assert not hidden, f"after `{case[2]}`, the editor offers {hidden}"
    number = next(k for k, line in enumerate(lines) if "sum += d * d" in line)
    client.show("\n".join(lines).replace("sum += d * d", "sum = sum * d + 1.0"))
    assert [line for line, _ in client.errors()] == [number], client.errors()
    client.server.kill()


def recipes() -> None:
    manifest = "--manifest-path=../recipes/Cargo.toml"
    page = (ROOT / "docs/recipes.md").read_text().splitlines()
    starts = [number for number, line in enumerate(page, 1) if line == "```rust"]
    assert f" {len(starts)} passed" in run("cargo", "test", manifest, "--locked", "--doc").stdout
    # Only the last recipe can do without vdsl.
    assert " 1 passed" in run("cargo", "test", manifest, "--doc", "--no-default-features", "--", f"{starts[-1]})").stdout
    said = run("cargo", "build", manifest, "--example=containers", "--message-format=json", status=101).stdout
    messages = [json.loads(line).get("message") or {} for line in said.splitlines()]
    errors = [each for each in messages if each.get("level") == "error" and each["spans"]]
    lines = (ROOT / "tests/recipes/examples/containers.rs").read_text().splitlines()
    expected = [number for number, line in enumerate(lines, 1) if line.endswith("// error")]
    found = sorted(span["line_start"] for each in errors for span in each["spans"] if span["is_primary"])
    assert found == expected and all("as_slice()" in each["rendered"] for each in errors), [each["rendered"] for each in errors]


CHECKS = {check.__name__: check for check in [explain, names, lints, coverage, editor, recipes]}

if __name__ == "__main__":
    for name in sys.argv[1:] or CHECKS:
        CHECKS[name]()
        print(f"{name}: ok")
