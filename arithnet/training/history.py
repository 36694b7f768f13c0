"""Scores over time, in memory that does not grow with the length of a run."""

from collections.abc import Iterable, Sequence

from arithnet.runs.results import Curve, Score

MAX_POINTS = 256

_Point = tuple[int, float, float]  # step, seen, unseen


class History:
    """The curves of a run's scores, thinned as they grow."""

    def __init__(self, curves: Iterable[Curve] = ()) -> None:
        self._points: dict[tuple[str, str], list[_Point]] = {
            (c.network, c.measure): list(zip(c.steps, c.seen, c.unseen, strict=True))
            for c in curves
        }

    def record(self, step: int, scores: Iterable[Score]) -> bool:
        """Add a point to each curve. True if that thinned them, so points should come slower."""
        thinned = False
        for score in scores:
            points = self._points.setdefault((score.network, score.measure), [])
            if points and points[-1][0] == step:
                points.pop()
            points.append((step, score.seen, score.unseen))
            if len(points) > MAX_POINTS:
                # Of each pair keep the one with the higher seen score: a loss keeps its spikes.
                pairs = zip(points[1::2], points[2::2], strict=True)
                points[1:] = [max(pair, key=lambda point: point[1]) for pair in pairs]
                thinned = True
        return thinned

    def cut_back_to(self, step: int) -> None:
        """Drop the points after `step`."""
        for points in self._points.values():
            points[1:] = [point for point in points[1:] if point[0] <= step]

    def curves(self, step: int, latest: Iterable[Score]) -> tuple[Curve, ...]:
        """The recorded curves, drawn on to `latest` without recording it."""
        now = {(s.network, s.measure): (step, s.seen, s.unseen) for s in latest}
        curves = []
        for key, points in self._points.items():
            extra = [now[key]] if key in now and points[-1][0] < step else []
            curves.append(Curve(*key, *zip(*points, *extra, strict=True)))
        return tuple(curves)


def most_redundant(steps: Sequence[int]) -> int:
    """The index of the step whose removal leaves the smallest gap. Never the first or last."""
    return min(range(1, len(steps) - 1), key=lambda at: steps[at + 1] - steps[at - 1])
