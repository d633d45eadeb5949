"""Local minimisation in Arb, to whatever precision is in force.

A coordinate may be infinite, which stands for an end of its range. An objective returns an exact number, and
+infinity where it has nothing to say.
"""

from collections.abc import Callable, Collection, Generator, Sequence

from flint import arb, arb_mat, ctx

from .balls import INFINITY, ONE, ZERO

Point = list[arb]
Objective = Callable[[Point], arb]
Descent = Generator[None, None, tuple[Point, arb]]
LADDER = [-INFINITY, INFINITY, *(arb(rung) for rung in (0, -1, 1, -3, 3, -8, 8, -25, 25))]
LONGEST_STEP, FARTHEST = 4, 10**5


def finish[Found](work: Generator[None, None, Found]) -> Found:
    """Run through the pauses."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def descend(
    objective: Objective, start: Sequence[arb], tolerance: float = 1e-4, steps: int = 80, coarse: Collection[int] = ()
) -> Descent:
    """Minimise, pausing often. It stops when the value falls by less than `tolerance` of itself.

    Jumps along each axis find the face that the minimum is on, and up to `steps` quasi-Newton steps find it there.
    The objective is a staircase along the `coarse` axes.
    """
    point = list(start)
    value = objective(point)
    for sweep in range(4):
        if sweep:
            before = value
            for axis in range(len(point)):
                point, value = _jump(objective, point, value, axis, axis in coarse)
                yield
            if sweep > 1 and not _gains(before, value, tolerance):
                break
        smooth = [axis for axis, coordinate in enumerate(point) if coordinate.is_finite() and axis not in coarse]
        if smooth and value.is_finite():
            point, value = yield from _quasi_newton(objective, point, value, smooth, tolerance, steps)
    return point, value


def _gains(before: arb, after: arb, tolerance: float) -> bool:
    return after < before and (not before.is_finite() or before - after > abs(after) * tolerance)


def _jump(objective: Objective, point: Point, value: arb, axis: int, coarse: bool) -> tuple[Point, arb]:
    def attempt(coordinate: arb) -> bool:
        nonlocal point, value
        trial = [*point[:axis], coordinate.mid(), *point[axis + 1 :]]
        if better := (score := objective(trial)) < value:
            point, value = trial, score
        return better

    for rung in LADDER:
        attempt(rung)
    stride = ONE
    for _ in range(40 if coarse and point[axis].is_finite() else 0):
        stride = stride * 2 if attempt(point[axis] + stride) or attempt(point[axis] - stride) else stride / 2
    return point, value


def _quasi_newton(
    objective: Objective, point: Point, value: arb, axes: list[int], tolerance: float, steps: int
) -> Descent:
    """The method of Broyden, Fletcher, Goldfarb and Shanno, which also copes with kinks."""
    identity = arb_mat(len(axes), len(axes), 1)
    slope = _gradient(objective, point, value, axes)
    inverse, stalls = None, 0
    for _ in range(steps):
        direction = -(slope if inverse is None else inverse * slope)
        length = max(abs(entry).mid() for entry in direction.entries())
        if not length > ZERO:
            break
        if inverse is None or length > LONGEST_STEP:
            direction *= (0.5 if inverse is None else LONGEST_STEP) / length
        step, moved, lower = _line_search(objective, point, value, axes, direction.mid())
        stalls = 0 if _gains(value, lower, tolerance) else stalls + 1
        stuck = not lower < value
        point, value = moved, lower
        if stuck or stalls == 3:
            break
        previous, slope = slope, _gradient(objective, point, value, axes)
        change = slope - previous
        curvature = (step.transpose() * change)[0, 0]
        if curvature > ZERO:
            if inverse is None:
                inverse = identity * (curvature / (change.transpose() * change)[0, 0])
            shear = identity - step * change.transpose() / curvature
            inverse = (shear * inverse * shear.transpose() + step * step.transpose() / curvature).mid()
        yield
    return point, value


def _shifted(point: Point, axes: Sequence[int], shifts: Sequence[arb]) -> Point:
    point = list(point)
    for axis, shift in zip(axes, shifts, strict=True):
        point[axis] = (point[axis] + shift).mid()
    return point


def _gradient(objective: Objective, point: Point, value: arb, axes: list[int]) -> arb_mat:
    nudge = arb(2) ** (-ctx.prec // 3)
    slopes = [((objective(_shifted(point, [axis], [nudge])) - value) / nudge).mid() for axis in axes]
    return arb_mat([[slope if slope.is_finite() else ZERO] for slope in slopes])


def _line_search(
    objective: Objective, point: Point, value: arb, axes: list[int], step: arb_mat
) -> tuple[arb_mat, Point, arb]:
    """Shrink the step until it goes down, or else stretch it while it does."""
    best = step, point, value
    for shrinks in range(24):
        trial = _shifted(point, axes, step.entries())
        if (score := objective(trial)) < value:
            best = step, trial, score
            break
        step = step / (2 if shrinks < 4 else 8)
    for _ in range(0 if shrinks else 20):
        step = step * 2
        trial = _shifted(point, axes, step.entries())
        if any(abs(trial[axis]) > FARTHEST for axis in axes) or not (score := objective(trial)) < best[2]:
            break
        best = step, trial, score
    return best
