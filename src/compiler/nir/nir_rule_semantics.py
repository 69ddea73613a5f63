"""What NIR's arithmetic means, as z3 terms. Every value is a bit vector; a boolean has one bit."""

from collections.abc import Callable
from typing import Any

import z3  # type: ignore[import]

Term = Any
NEAREST = z3.RNE()


def flag(condition: Term) -> Term:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def resize(x: Term, size: int, signed: bool = False) -> Term:
    if size <= x.size():
        return z3.Extract(size - 1, 0, x)
    return (z3.SignExt if signed else z3.ZeroExt)(size - x.size(), x)


def count(x: Term, shift: Term) -> Term:
    return resize(shift & (x.size() - 1), x.size())


def field(shifted: Term, width: Term, signed: bool) -> Term:
    spare = 32 - (width & 31)
    raised = shifted << spare
    return z3.If(width & 31 == 0, 0, raised >> spare if signed else z3.LShR(raised, spare))


def high_half(x: Term) -> Term:
    return z3.Extract(x.size() - 1, x.size() // 2, x)


INTEGER_OPS: dict[str, Callable[..., Term]] = {
    "iadd": lambda x, y: x + y,
    "isub": lambda x, y: x - y,
    "imul": lambda x, y: x * y,
    "umul_high": lambda x, y: high_half(resize(x, 2 * x.size()) * resize(y, 2 * x.size())),
    "udiv": z3.UDiv,
    "umod": z3.URem,
    "idiv": lambda x, y: x / y,
    "irem": z3.SRem,
    "imod": lambda x, y: x % y,
    "iabs": lambda x: z3.If(x < 0, -x, x),
    "imin": lambda x, y: z3.If(x < y, x, y),
    "imax": lambda x, y: z3.If(x < y, y, x),
    "umin": lambda x, y: z3.If(z3.ULT(x, y), x, y),
    "umax": lambda x, y: z3.If(z3.ULT(x, y), y, x),
    "iand": lambda x, y: x & y,
    "ior": lambda x, y: x | y,
    "ixor": lambda x, y: x ^ y,
    "inot": lambda x: ~x,
    "ishl": lambda x, n: x << count(x, n),
    "ishr": lambda x, n: x >> count(x, n),
    "ushr": lambda x, n: z3.LShR(x, count(x, n)),
    "ubfe": lambda x, n, width: field(z3.LShR(x, n & 31), width, False),
    "ibfe": lambda x, n, width: field(x >> (n & 31), width, True),
    "bit_select": lambda mask, x, y: mask & x | ~mask & y,
    "ieq": lambda x, y: flag(x == y),
    "ine": lambda x, y: flag(x != y),
    "ilt": lambda x, y: flag(x < y),
    "ige": lambda x, y: flag(x >= y),
    "ult": lambda x, y: flag(z3.ULT(x, y)),
    "uge": lambda x, y: flag(z3.UGE(x, y)),
    "select": lambda condition, x, y: z3.If(condition == 1, x, y),
    "pack": lambda low, high: z3.Concat(high, low),
    "unpack_high": high_half,
}


def float_sort(size: int) -> Term:
    return z3.Float16() if size == 16 else z3.Float32()


def as_float(x: Term) -> Term:
    return z3.fpBVToFP(x, float_sort(x.size()))


def float_bits(x: Term) -> Term:
    """All NaNs are one value, since no rule promises which NaN it gives."""
    size = x.ebits() + x.sbits()
    return z3.If(z3.fpIsNaN(x), z3.BitVecVal(2**(size - 1) - 1, size), z3.fpToIEEEBV(x))


def extreme(x: Term, y: Term, low: bool) -> Term:
    """The source that is not a NaN; -0 is below +0."""
    x_is_lower = z3.Or(z3.fpLT(x, y), z3.And(z3.fpEQ(x, y), z3.fpIsNegative(x)))
    ordered = z3.If(x_is_lower, x, y) if low else z3.If(x_is_lower, y, x)
    return z3.If(z3.fpIsNaN(x), y, z3.If(z3.fpIsNaN(y), x, ordered))


def saturate(x: Term) -> Term:
    zero, one = z3.FPVal(0.0, x.sort()), z3.FPVal(1.0, x.sort())
    return z3.If(z3.fpGT(x, zero), z3.If(z3.fpLT(x, one), x, one), zero)


FLOAT_OPS: dict[str, Callable[..., Term]] = {
    "fadd": lambda x, y: z3.fpAdd(NEAREST, x, y),
    "fmul": lambda x, y: z3.fpMul(NEAREST, x, y),
    "ffma": lambda x, y, z: z3.fpFMA(NEAREST, x, y, z),
    "fneg": z3.fpNeg,
    "fabs": z3.fpAbs,
    "fsat": saturate,
    "fmin": lambda x, y: extreme(x, y, True),
    "fmax": lambda x, y: extreme(x, y, False),
    "ffloor": lambda x: z3.fpRoundToIntegral(z3.RTN(), x),
    "fceil": lambda x: z3.fpRoundToIntegral(z3.RTP(), x),
    "ftrunc": lambda x: z3.fpRoundToIntegral(z3.RTZ(), x),
    "fround_even": lambda x: z3.fpRoundToIntegral(NEAREST, x),
}
FLOAT_TESTS: dict[str, Callable[..., Term]] = {
    "feq": z3.fpEQ, "fneu": lambda x, y: z3.Not(z3.fpEQ(x, y)), "flt": z3.fpLT, "fge": z3.fpGEQ,
}


def whole_part(x: Term) -> Term:
    return z3.fpRoundToIntegral(z3.RTZ(), as_float(x))


CONVERSIONS: dict[str, Callable[[Term, int], Term]] = {
    "u2u": resize,
    "i2i": lambda x, size: resize(x, size, True),
    "b2i": resize,
    "b2f": lambda x, size: z3.If(x == 1, float_constant(1.0, size), 0),
    "f2f": lambda x, size: float_bits(z3.fpFPToFP(NEAREST, as_float(x), float_sort(size))),
    "f2f_rtz": lambda x, size: float_bits(z3.fpFPToFP(z3.RTZ(), as_float(x), float_sort(size))),
    "u2f": lambda x, size: float_bits(z3.fpUnsignedToFP(NEAREST, x, float_sort(size))),
    "i2f": lambda x, size: float_bits(z3.fpSignedToFP(NEAREST, x, float_sort(size))),
    # Out of range z3 gives any result, but the same one for the same whole number.
    "f2i": lambda x, size: z3.fpToSBV(z3.RTZ(), whole_part(x), z3.BitVecSort(size)),
    "f2u": lambda x, size: z3.fpToUBV(z3.RTZ(), whole_part(x), z3.BitVecSort(size)),
}


def float_constant(value: float, size: int) -> Term:
    return z3.simplify(z3.fpToIEEEBV(z3.FPVal(value, float_sort(size))))


def apply(name: str, size: int, srcs: list[Term]) -> Term:
    if name in CONVERSIONS:
        return CONVERSIONS[name](srcs[0], size)
    if name in FLOAT_TESTS:
        return flag(FLOAT_TESTS[name](*map(as_float, srcs)))
    if name in FLOAT_OPS:
        return float_bits(FLOAT_OPS[name](*map(as_float, srcs)))
    return INTEGER_OPS[name](*srcs)
