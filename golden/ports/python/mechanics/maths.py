"""Vectors in f64, and the rounding to f32 that the rules ask for."""

import math
import struct
from collections.abc import Sequence

Vector = tuple[float, float, float]

ZERO: Vector = (0.0, 0.0, 0.0)
COORDINATE_LIMIT = 1e9
#: Makes up for `dt` having been rounded to f32, wherever a time is tested against a due time.
TIME_SLACK = 1 + 2**-23

_F32 = struct.Struct("f")


def f32(value: float) -> float:
    """The nearest f32, or 0 for a tiny one. The numbers in a request are such already."""
    nearest: float = _F32.unpack(_F32.pack(value))[0]
    return nearest if abs(nearest) >= 2**-60 else 0.0


def vector(values: Sequence[float]) -> Vector:
    return (float(values[0]), float(values[1]), float(values[2]))


def rounded(values: Sequence[float]) -> Vector:
    return (f32(values[0]), f32(values[1]), f32(values[2]))


def vectors(flat: Sequence[float]) -> list[Vector]:
    return [vector(flat[i : i + 3]) for i in range(0, len(flat), 3)]


def stored_position(v: Vector) -> Vector:
    return rounded([max(-COORDINATE_LIMIT, min(COORDINATE_LIMIT, x)) for x in v])


def add(a: Vector, b: Vector) -> Vector:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scale(v: Vector, factor: float) -> Vector:
    return (v[0] * factor, v[1] * factor, v[2] * factor)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    )


def length_squared(v: Vector) -> float:
    return dot(v, v)


def length(v: Vector) -> float:
    return math.sqrt(dot(v, v))


def normalize(v: Vector) -> Vector:
    size = length(v)
    return (v[0] / size, v[1] / size, v[2] / size)


def at_height(v: Vector, z: float) -> Vector:
    return (v[0], v[1], z)
