#!/usr/bin/env python3
"""Prints multi-precision results for a seeded sample of `f64` arguments. Needs mpmath.

    python3 scripts/math_reference.py 120 > tests/math/reference.txt

A line holds the function, the bits of two arguments (the second is 0 where unused), the bits of
the correctly rounded result, and how far the exact result lies above that, in ULP.
"""

import argparse
import math
import random
import struct
from collections.abc import Callable
from fractions import Fraction

import mpmath as mp
from mpmath import mpf

mp.mp.prec = 128
rng = random.Random(1)

Arguments = tuple[float, ...]
Sampler = Callable[[], Arguments]


def sign() -> int:
    return rng.choice((-1, 1))


def magnitude(lowest: int, highest: int) -> float:
    """A positive number whose exponent is uniform in the range."""
    return math.ldexp(1 + rng.random(), rng.randint(lowest, highest))


def uniform(start: float, end: float) -> Sampler:
    # The second term fills the low bits, which the first leaves empty near zero.
    return lambda: (rng.uniform(start, end) * (1 + rng.random() * 2**-20),)


def positive(lowest: int, highest: int) -> Sampler:
    return lambda: (magnitude(lowest, highest),)


def signed(lowest: int, highest: int) -> Sampler:
    return lambda: (sign() * magnitude(lowest, highest),)


def near_one() -> Arguments:
    return (1 + sign() * magnitude(-52, -2),)


def near_right_angle() -> Arguments:
    return (float(int(magnitude(0, 30)) * mp.pi / 2),)


def hardest_angles() -> list[Arguments]:
    """Numbers very close to a multiple of pi / 2, from continued fractions: argument reduction's worst cases."""
    angles = []
    with mp.workprec(1400):
        for exponent in [*range(-52, -26), *range(-26, 972, 83), 797]:
            ratio = Fraction(int(mp.ldexp(2 / mp.pi, exponent + 300)), 2**300)
            angles.append((math.ldexp(ratio.limit_denominator(2**53).denominator, exponent),))
    return angles


def power(base: Sampler, largest_log: float) -> Sampler:
    """A base, and an exponent that keeps the result's logarithm within the bound."""

    def sample() -> Arguments:
        (x,) = base()
        return x, rng.uniform(-largest_log, largest_log) / (math.log(x) or 1)

    return sample


def negative_base() -> Arguments:
    return -magnitude(-8, 8), float(rng.randint(-100, 100))


def pair(first: Sampler, second: Sampler) -> Sampler:
    return lambda: first() + second()


def point(lowest: int, highest: int) -> Sampler:
    return pair(signed(lowest, highest), signed(lowest, highest))


LOGARITHM = [uniform(0.5, 2), uniform(0, 20), near_one, positive(-1022, 1023), positive(-1074, -1020)]
ANGLE = [uniform(-7, 7), uniform(-1000, 1000), signed(-30, 30), signed(-1074, 1023), near_right_angle]
POWER = [power(base, bound) for base in LOGARITHM for bound in (5, 745)]
POINT = [point(-1, 1), point(-8, 8), point(-1074, 1023), point(-1074, -1020), point(1020, 1023)]
EXPONENT = [uniform(-0.5, 0.5), uniform(-1.1, 1.1), uniform(-40, 40), uniform(-711, 711), signed(-60, 5)]
SINE = [uniform(-0.999, 0.999), uniform(0.4, 0.8), signed(-60, -1), lambda: (sign() * (1 - magnitude(-53, -3)),)]
FUNCTIONS: dict[str, tuple[Callable[..., mpf], list[Sampler]]] = {
    "exp": (mp.exp, [uniform(-2, 2), uniform(-746, 710), uniform(-746, -707), signed(-60, 5)]),
    "exp2": (lambda x: 2**x, [uniform(-2, 2), uniform(-1076, 1025), uniform(-1076, -1020), signed(-60, 5)]),
    "ln": (mp.ln, LOGARITHM),
    "log2": (lambda x: mp.log(x, 2), LOGARITHM),
    "log10": (mp.log10, LOGARITHM),
    "powf": (mp.power, [*POWER, power(uniform(1.39, 1.43), 745), negative_base]),
    "sin": (mp.sin, ANGLE),
    "cos": (mp.cos, ANGLE),
    "tan": (mp.tan, ANGLE),
    "atan": (mp.atan, [uniform(-3, 3), uniform(0.4, 0.6), signed(-30, 60), signed(-1074, 1023)]),
    "atan2": (mp.atan2, POINT),
    "tanh": (mp.tanh, [uniform(-1, 1), uniform(0.5, 0.8), uniform(-20, 20), signed(-60, 10)]),
    "exp_m1": (mp.expm1, EXPONENT),
    "ln_1p": (mp.log1p, [uniform(-1, 2), uniform(0.3, 0.5), signed(-60, -1), positive(-1074, 1023)]),
    "log": (mp.log, [pair(x, base) for x in LOGARITHM for base in LOGARITHM]),
    "cbrt": (lambda x: mp.sign(x) * mp.cbrt(abs(x)), [uniform(-9, 9), signed(-1074, 1023), signed(-1074, -1020)]),
    "hypot": (mp.hypot, POINT),
    "asin": (mp.asin, SINE),
    "acos": (mp.acos, SINE),
    "sinh": (mp.sinh, EXPONENT),
    "cosh": (mp.cosh, EXPONENT),
    "asinh": (mp.asinh, [uniform(-1, 1), uniform(-9, 9), signed(-40, 40), signed(-1074, 1023)]),
    "acosh": (mp.acosh, [uniform(1, 2), uniform(1, 9), lambda: (1 + magnitude(-52, 40),), positive(0, 1023)]),
    "atanh": (mp.atanh, SINE),
    "erf": (mp.erf, [uniform(-1, 1), uniform(0.8, 2), uniform(-6.5, 6.5), signed(-60, 5), signed(-1074, -1000)]),
}


def hexadecimal(value: float) -> str:
    return f"{int.from_bytes(struct.pack('>d', value), 'big'):x}"


def line(name: str, arguments: Arguments, exact: mpf) -> str:
    ulp = mp.ldexp(1, max(mp.frexp(exact)[1] - 53, -1074))
    steps = mp.nint(exact / ulp)
    nearest = math.copysign(float(steps * ulp), mp.sign(exact))
    x, y = (*arguments, 0.0)[:2]
    return f"{name} {hexadecimal(x)} {hexadecimal(y)} {hexadecimal(nearest)} {float(exact / ulp - steps):.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="random arguments for each function")
    parser.add_argument("names", nargs="*", help="the functions, if not all")
    options = parser.parse_args()
    for name in options.names or FUNCTIONS:
        function, samplers = FUNCTIONS[name]
        cases = [samplers[i % len(samplers)]() for i in range(options.count)]
        for arguments in cases + (hardest_angles() if samplers is ANGLE else []):
            print(line(name, arguments, function(*map(mpf, arguments))))
