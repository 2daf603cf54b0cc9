#!/usr/bin/env python3
"""Derives the math library's constants and prints them as Rust. Needs mpmath.

    python3 scripts/math_coefficients.py | rustfmt > vdsl-runtime/src/math/coefficients.rs
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

import mpmath as mp
from mpmath import mpf

mp.mp.prec = 256
SINGLE, DOUBLE = 24, 53  # Significant bits.
GRID_POINTS = 1500

Function = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Problem:
    """Find the polynomial P that minimises the largest `weight * |P - target|` from `start` to `end`."""

    formula: str
    target: Function
    weight: Function
    start: mpf
    end: mpf


def rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


def minimax(problem: Problem, terms: int, bits: int) -> tuple[list[mpf], mpf]:
    """Remez's exchange on a grid. Returns the rounded coefficients, lowest power first, and their error."""
    middle, radius = (problem.start + problem.end) / 2, (problem.end - problem.start) / 2
    grid = [middle - radius * mp.cospi((i + mpf(0.5)) / GRID_POINTS) for i in range(GRID_POINTS)]
    points = [(x, problem.target(x), problem.weight(x)) for x in grid]

    def errors(coefficients: list[mpf]) -> list[mpf]:
        return [weight * (mp.polyval(coefficients[::-1], x) - target) for x, target, weight in points]

    nodes = [int((i + 0.6) * GRID_POINTS / (terms + 1)) for i in range(terms + 1)]
    for _ in range(50):
        chosen = [points[node] for node in nodes]
        rows = [[x**j for j in range(terms)] + [(-1) ** i / weight] for i, (x, _, weight) in enumerate(chosen)]
        *coefficients, _ = mp.lu_solve(rows, [target for _, target, _ in chosen])
        error = errors(coefficients)
        runs = groupby(range(GRID_POINTS), key=lambda i: error[i] > 0)
        peaks = [max(run, key=lambda i: abs(error[i])) for _, run in runs]
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(error[peaks[0]]) < abs(error[peaks[-1]]) else -1)
        if peaks == nodes:
            coefficients = [rounded(c, bits) for c in coefficients]
            return coefficients, max(map(abs, errors(coefficients)))
        nodes = peaks
    raise ArithmeticError(f"no convergence for {problem.formula}")


def series_tail(formula: str, function: Function, head: Function, power: int, end: mpf) -> Problem:
    """`function(x) = head(x) + x^power P(x^2)` for |x| up to `end`, with the least relative error."""
    return Problem(
        f"`{formula}` for `|x| <= {mp.nstr(end, 4)}`",
        lambda z: (function(mp.sqrt(z)) - head(mp.sqrt(z))) / mp.sqrt(z) ** power,
        lambda z: abs(mp.sqrt(z) ** power / function(mp.sqrt(z))),
        mpf(0),
        end**2,
    )


def pieces(value: mpf, *widths: int) -> list[mpf]:
    """Cuts `value` into positive terms of the given numbers of bits. Only the last is rounded."""
    terms = []
    for width in widths[:-1]:
        mantissa, exponent = mp.frexp(value)
        terms.append(mp.ldexp(mp.floor(mp.ldexp(mantissa, width)), exponent - width))
        value -= terms[-1]
    return [*terms, rounded(value, widths[-1])]


def array(values: list[mpf]) -> str:
    return "[" + ", ".join(repr(float(value)) for value in values) + "]"


def power_of_two(error: mpf) -> str:
    return f"2^{float(mp.log(error, 2)):.1f}"


def emit(name: str, doc: str, rust_type: str, value: str) -> None:
    print()
    for line in doc.splitlines():
        print(f"/// {line}")
    print(f"pub const {name}: {rust_type} = {value};")


def emit_polynomial(name: str, problem: Problem, terms: int, bits: int = DOUBLE) -> None:
    coefficients, error = minimax(problem, terms, bits)
    emit(name, f"{problem.formula}.\nWeighted error: {power_of_two(error)}.", "&[f64]", f"&{array(coefficients)}")


def emit_polynomials(name: str, problem: Problem, single_terms: int, double_terms: int) -> None:
    single, single_error = minimax(problem, single_terms, SINGLE)
    double, double_error = minimax(problem, double_terms, DOUBLE)
    doc = f"{problem.formula}.\nWeighted errors: {power_of_two(single_error)} and {power_of_two(double_error)}."
    emit(name, doc, "ByFormat<&[f64]>", f"ByFormat {{ single: &{array(single)}, double: &{array(double)} }}")


def emit_split(name: str, label: str, value: mpf, single_spare: int, double_spare: int) -> None:
    single, double = pieces(value, SINGLE - single_spare, SINGLE), pieces(value, DOUBLE - double_spare, DOUBLE)
    doc = f"{label} as a sum. The first term times an integer of {single_spare} or {double_spare} bits is exact."
    emit(name, doc, "ByFormat<[f64; 2]>", f"ByFormat {{ single: {array(single)}, double: {array(double)} }}")


def emit_exponentials() -> None:
    end = mpf("0.347")  # ln(2) / 2, and room for a quotient that was rounded the other way.
    exp = Problem(
        "`exp(x) = 1 + x + x^2 P(x)` for `|x| <= 0.347`",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.exp(x),
        -end,
        end,
    )
    exp2 = Problem(
        "`2^x = 1 + x P(x)` for `|x| <= 0.5`",
        lambda x: (2**x - 1) / x,
        lambda x: abs(x) / 2**x,
        mpf(-0.5),
        mpf(0.5),
    )
    # `f32` rounding takes up nearly all of the 1 ULP below -1/4, so the fit has to be tightest there.
    lopsided = replace(exp, weight=lambda x: x**2 * (8 if x < -0.25 else 2 if x < 0 else 1))
    emit_polynomial("EXP_SINGLE", lopsided, 5, SINGLE)
    emit_polynomial("EXP_DOUBLE", exp, 10)
    emit_polynomials("EXP2", exp2, 6, 11)
    emit_polynomials("TANH", series_tail("tanh(x) = x + x^3 P(x^2)", mp.tanh, lambda x: x, 3, mpf(0.625)), 5, 11)
    emit_polynomials("COSH", series_tail("cosh(x) = 1 + x^2 P(x^2)", mp.cosh, lambda _: 1, 2, end), 3, 6)
    emit_polynomials("SINH", series_tail("sinh(x) = x + x^3 P(x^2)", mp.sinh, lambda x: x, 3, end), 2, 5)


def emit_logarithms() -> None:
    end = mpf("0.1716")  # (m - 1) / (m + 1) at m = sqrt(2).
    log = series_tail("2 atanh(x) = 2 x + x^3 P(x^2)", lambda x: 2 * mp.atanh(x), lambda x: 2 * x, 3, end)
    log2 = series_tail("2 atanh(x) / ln(2) = x P(x^2)", lambda x: 2 * mp.atanh(x) / mp.ln2, lambda _: 0, 1, end)
    precise = series_tail(
        "3 atanh(x) = 3 x + x^3 + x^5 P(x^2)", lambda x: 3 * mp.atanh(x), lambda x: 3 * x + x**3, 5, end
    )
    emit_polynomials("LOG", log, 3, 7)
    emit_polynomial("POW_SINGLE_LOG2", log2, 5)
    emit_polynomial("POW_DOUBLE_LOG", precise, 8)
    emit_split("LN_2", "ln(2)", +mp.ln2, 8, 11)
    emit_split("LOG10_2", "log10(2)", mp.log10(2), 8, 11)
    emit("LOG2_E_MINUS_ONE", "log2(e) - 1.", "f64", repr(float(1 / mp.ln2 - 1)))
    emit("LOG10_E_MINUS_HALF", "log10(e) - 1/2.", "f64", repr(float(1 / mp.ln10 - 0.5)))


def emit_trigonometry() -> None:
    quarter = mpf("0.7854")
    # A little over 1/2, because the whole half turns are counted with the first term of 1 / pi alone.
    sin_pi = series_tail("sin(pi x) = x P(x^2)", mp.sinpi, lambda _: 0, 1, mpf("0.515"))
    cot = series_tail("x cot(x) = 1 + x^2 P(x^2)", lambda x: x * mp.cot(x), lambda _: 1, 2, quarter)
    cos = series_tail("cos(x) = 1 - x^2 / 2 + x^4 P(x^2)", mp.cos, lambda x: 1 - x**2 / 2, 4, quarter)
    emit_polynomial("SIN_SINGLE", sin_pi, 5)
    emit_polynomial("SIN_DOUBLE", series_tail("sin(x) = x + x^3 P(x^2)", mp.sin, lambda x: x, 3, quarter), 6)
    emit_polynomial("COS_DOUBLE", cos, 6)
    emit_polynomials("COT", cot, 4, 9)
    emit_polynomials("ATAN", series_tail("atan(x) = x + x^3 P(x^2)", mp.atan, lambda x: x, 3, mpf(0.5)), 5, 12)
    emit_polynomials("ASIN", series_tail("asin(x) = x + x^3 P(x^2)", mp.asin, lambda x: x, 3, mpf(0.5)), 5, 12)
    emit_split("QUARTER_PI", "pi / 4", mp.pi / 4, 2, 2)
    doc = "1 / pi as a sum. The first term times an `f32` is exact, with a bit to spare."
    emit("RECIPROCAL_PI", doc, "[f64; 2]", array(pieces(1 / mp.pi, DOUBLE - SINGLE - 1, DOUBLE)))
    for name, widths in ("HALF_PI_SINGLE", (29, DOUBLE)), ("HALF_PI_DOUBLE", (30, 30, 30, DOUBLE)):
        doc = f"pi / 2 as a sum. Each term but the last, times an integer of {DOUBLE - widths[0]} bits, is exact."
        emit(name, doc, f"[f64; {len(widths)}]", array(pieces(mp.pi / 2, *widths)))

    emit("HALF_PI_FIXED", "pi / 2 times 2^63.", "u64", f"{int(mp.nint(mp.ldexp(mp.pi, 62))):#018x}")
    count = 20  # Reaches 192 bits past the last place of the largest `f64`.
    with mp.workprec(64 * count + 64):
        words = [int(mp.ldexp(2 / mp.pi, 64 * i)) % 2**64 for i in range(count)]
    doc = "2 / pi in base 2^64, from its integer part down."
    emit("TWO_OVER_PI_WORDS", doc, f"[u64; {count}]", "[" + ", ".join(f"{word:#018x}" for word in words) + "]")


def emit_cube_root() -> None:
    formula = "`cbrt(1 + x) = P(x)` for `1 + x` within a factor of `sqrt(2)` of 1"
    root = Problem(formula, lambda x: mp.cbrt(1 + x), lambda x: 1 / mp.cbrt(1 + x), mp.sqrt(0.5) - 1, mp.sqrt(2) - 1)
    emit_polynomial("CBRT", root, 4, SINGLE)
    above, below = mp.cbrt(2), mp.cbrt(0.5)
    quadratic = [mpf(1), (above - below) / 2, (above + below) / 2 - 1]
    emit("CBRT_OF_POWER", "`cbrt(2^k) = P(k)` for `k` of -1, 0 and 1.", "&[f64]", f"&{array(quadratic)}")


def emit_error_function() -> None:
    emit_polynomials("ERF", series_tail("erf(x) = x + x P(x^2)", mp.erf, lambda x: x, 1, mpf(1)), 7, 12)
    for name, end, terms, bits in ("LN_ERFC_SINGLE", 3, 7, SINGLE), ("LN_ERFC_DOUBLE", 5, 19, DOUBLE):
        # The second term keeps the error small in itself where `erfc` is too small to matter.
        tail = Problem(
            f"`ln(erfc(1 + x)) = P(x)` for `x` from 0 to {end}",
            lambda x: mp.ln(mp.erfc(1 + x)),
            lambda x: mp.erfc(1 + x) + mp.ldexp(16, -bits),
            mpf(0),
            mpf(end),
        )
        emit_polynomial(name, tail, terms, bits)


if __name__ == "__main__":
    print("//! Generated by `scripts/math_coefficients.py`. Polynomials are minimax fits, lowest power first.")
    print("//! Errors are weighted to be relative to the result, but for `EXP_SINGLE`, which the script explains.")
    print("\n#![allow(clippy::approx_constant)]\n\nuse super::real::ByFormat;")
    emit_exponentials()
    emit_logarithms()
    emit_trigonometry()
    emit_cube_root()
    emit_error_function()
