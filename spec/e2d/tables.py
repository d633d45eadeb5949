"""Tables of numbers in three arithmetics: floats, exact fractions, and balls that enclose irrational values."""

import math
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from lemmacheck.symbolic.syntax.plain import BadInput

Array = NDArray[Any]
Conversion = Callable[[Any], Array]
FLOAT_TOLERANCE = 1e-9
SIMPLE_DENOMINATOR = math.lcm(*range(1, 17)) * 10**5
MAX_ENUMERATED = 1_000_000


def _each(function: Callable[[Any], Any], table: Any) -> Array:
    return np.asarray(np.frompyfunc(function, 1, 1)(table), dtype=object)


def _fraction(entry: Any) -> Fraction:
    if isinstance(entry, Fraction):
        return entry
    if not isinstance(entry, float):
        return Fraction(int(entry)) if isinstance(entry, Integral) else Fraction(str(entry))
    # 0.1, 1 - 0.9 and 1/3 stand for the simple fractions that they miss by a rounding error.
    steps = round(entry * SIMPLE_DENOMINATOR) if abs(entry) < 1e4 else 0
    close = steps and abs(steps / SIMPLE_DENOMINATOR - entry) <= 2**-51 * max(1, abs(entry))
    return Fraction(steps, SIMPLE_DENOMINATOR) if close else Fraction(entry)


def _ball(entry: Any) -> arb:
    if isinstance(entry, arb):
        return entry
    return arb(fmpq(*_fraction(entry).as_integer_ratio()))


def as_floats(table: Any) -> Array:
    return np.asarray(table, dtype=float)


def as_fractions(table: Any) -> Array:
    if isinstance(table, np.ndarray) and table.ndim and table.dtype.kind in "iu":
        distinct, places = np.unique(table, return_inverse=True)
        return _each(_fraction, distinct)[places].reshape(table.shape)
    return _each(_fraction, table)


def as_balls(table: Any) -> Array:
    return _each(_ball, table)


def is_float(table: Any) -> bool:
    return np.asarray(table).dtype.kind == "f"


def arithmetic(*tables: Any) -> Conversion:
    """The conversion to the coarsest arithmetic among the tables."""
    if any(is_float(table) for table in tables):
        return as_floats
    return as_balls if any(isinstance(next(np.asarray(t).flat, None), arb) for t in tables) else as_fractions


def alike(*tables: Any) -> list[Array]:
    convert = arithmetic(*tables)
    return [convert(table) for table in tables]


def tolerance(table: Array) -> float:
    return FLOAT_TOLERANCE if is_float(table) else 0


def ends(table: Array) -> tuple[Array, Array]:
    """Fractions below and above each entry. A float counts as the binary fraction that it is."""
    if arithmetic(table) is not as_balls:
        exact = _each(Fraction, table)
        return exact, exact
    middle = _each(lambda ball: Fraction(str(ball.mid().fmpq())), table)
    radius = _each(lambda ball: Fraction(str(ball.rad().fmpq())), table)
    return middle - radius, middle + radius


def square_roots(table: Array) -> Array:
    """Fractions if every root is rational, and otherwise balls."""
    if is_float(table):
        return np.sqrt(table)
    roots = _each(lambda x: Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator)), table)
    return roots if (roots * roots == table).all() else np.sqrt(as_balls(table))


def cleared(table: Array) -> tuple[Array, Any]:
    """(whole, unit) with table = whole * unit. Products of whole numbers cost far less than products of fractions."""
    if arithmetic(table) is not as_fractions:
        return table, 1
    common = math.lcm(*{entry.denominator for entry in table.flat})
    return _each(lambda x: x.numerator * (common // x.denominator), table), Fraction(1, common)


def weighted_sum(weights: Array, table: Array) -> Array:
    """Along the first axis."""
    (weights, weight_unit), (table, unit) = map(cleared, alike(weights, table))
    return (weights @ table.reshape(len(weights), -1)).reshape(table.shape[1:]) * (weight_unit * unit)


def sum_by(table: Array, keys: Array, size: int) -> Array:
    """Add up the last axis by key, into `size` cells."""
    order = np.argsort(keys, kind="stable")
    present, starts = np.unique(keys[order], return_index=True)
    sums = np.full((*table.shape[:-1], size), table.flat[0] * 0, dtype=table.dtype)
    sums[..., present] = np.add.reduceat(table[..., order], starts, axis=-1)
    return sums


def draw(cumulative: Array, rng: np.random.Generator) -> Array:
    """One index from each row of cumulative probabilities."""
    thresholds = rng.random((*cumulative.shape[:-1], 1)) * cumulative[..., -1:]
    return (cumulative <= thresholds).sum(axis=-1)


def refuse_where(faulty: Array, name: str, fault: str) -> None:
    """Raise for the first marked entry, and name its place."""
    if np.any(faulty):
        place = "".join(f"[{index}]" for index in np.argwhere(faulty)[0])
        raise BadInput(f"{name}{place} {fault}")


def _require_shape(table: Array, name: str, axes: dict[str, int | None]) -> None:
    if table.ndim != len(axes) or table.size == 0:
        layout = "".join(f"[{axis}]" for axis in axes)
        expected = f"a full table {name}{layout}, with no empty or uneven rows" if axes else "one number"
        raise BadInput(f"{name} must be {expected}")
    for (axis, size), found in zip(axes.items(), table.shape, strict=True):
        if size not in (None, found):
            raise BadInput(f"{name} has {found} entries along its {axis} axis, where {size} are needed")


def nested(values: Any) -> Array:
    """Nested sequences as an array, with their entries untouched."""
    if isinstance(values, np.ndarray):
        return values
    try:
        return np.array(values, dtype=object)
    except ValueError:
        return np.empty(0)


def read_table(values: Any, name: str, **axes: int | None) -> Array:
    """Floats if any entry is a float; otherwise fractions, from integers, Fractions and strings such as "3/4"."""
    table = nested(values)
    _require_shape(table, name, axes)
    if table.dtype.kind in "iu":
        return as_fractions(table)
    if not is_float(table):
        numbers = _each(_number_or_none, table)
        refuse_where(np.equal(numbers, None), name, "is not a number")
        if not any(isinstance(entry, float) for entry in numbers.flat):
            return numbers
        table = numbers
    refuse_where(~np.isfinite(as_floats(table)), name, "is not finite")
    return as_floats(table)


def _number_or_none(entry: Any) -> Fraction | float | None:
    if isinstance(entry, Fraction):
        return entry
    if isinstance(entry, float | np.floating):
        return float(entry)
    if isinstance(entry, str) and "e" in entry.lower():
        return None  # "1e999999999" would take minutes to expand
    try:
        return _fraction(entry) if isinstance(entry, Rational | str | fmpq) else None
    except ValueError, ZeroDivisionError:
        return None


def normalised(table: Array) -> Array:
    return table / table.sum(axis=-1, keepdims=True)


def settled(table: Array, groups: Array | None = None) -> Array:
    """Probabilities whose rounding error is moved onto the largest ones, so that each group sums to exactly 1.

    Groups are runs of the last axis. Dividing by the sum would give each row its own long denominator.
    """
    groups = np.zeros(table.shape[-1], dtype=int) if groups is None else groups
    _, starts, group = np.unique(groups, return_index=True, return_inverse=True)
    defects = 1 - np.add.reduceat(table, starts, axis=-1)
    if not defects.any():
        return table
    rounded = as_floats(table)
    largest = rounded == np.maximum.reduceat(rounded, starts, axis=-1)[..., group]
    shares = defects / np.add.reduceat(largest.astype(int), starts, axis=-1)
    return np.where(largest, table + shares[..., group], table)


def read_distributions(values: Any, name: str, **axes: int | None) -> Array:
    """A table whose last axis holds probabilities."""
    table = read_table(values, name, **axes)
    refuse_where(table < 0, name, "is a negative probability")
    refuse_where(np.asarray(abs(table.sum(axis=-1) - 1) > tolerance(table)), name, "does not sum to 1")
    return settled(table)


def read_indices(values: Any, name: str, limit: int, **axes: int | None) -> Array:
    table = nested(values)
    _require_shape(table, name, axes)
    if table.dtype.kind not in "iu":
        refuse_where(_each(lambda x: not isinstance(x, Integral), table).astype(bool), name, "is not an integer")
    refuse_where(np.asarray((table < 0) | (table >= limit)), name, f"is not among 0, ..., {limit - 1}")
    return table.astype(int)


def read_index(value: Any, name: str, limit: int) -> int:
    return int(read_indices(value, name, limit))


def read_count(value: Any, name: str, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise BadInput(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def require_kind(value: Any, kind: type, name: str, wanted: str) -> None:
    if not isinstance(value, kind):
        raise BadInput(f"{name} must be {wanted}, not a {type(value).__name__}")


def require_generator(rng: Any) -> None:
    require_kind(rng, np.random.Generator, "rng", "a generator, such as numpy.random.default_rng(0)")


def read_positive(value: Any, name: str) -> Any:
    number = value if isinstance(value, arb) else read_table(value, name).item()
    if not number > 0:
        raise BadInput(f"{name} must be positive, not {value}")
    return number


def read_weights(values: Any, name: str, size: int) -> Array:
    """A distribution over `size` hypotheses, or the index of one."""
    if isinstance(values, Integral):
        return as_fractions((np.arange(size) == read_index(values, name, size)).astype(int))
    return read_distributions(values, name, hypothesis=size)


def require_enumerable(count: int, what: str) -> None:
    if count > MAX_ENUMERATED:
        raise BadInput(f"listing {what} would take more than {MAX_ENUMERATED:,} entries")
