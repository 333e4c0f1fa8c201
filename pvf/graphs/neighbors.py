"""Graphs on points in space: join those that are close, with Gaussian weights."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from pvf._inputs.checks import (
    Array,
    as_numbers,
    as_points,
    check_count,
    check_positive,
    refuse,
)
from pvf._numerics.threads import in_halves
from pvf.graphs.graph import Graph

TIE = 1e-9  # distances this close, as a share of their size, count as equal
LIGHTEST = 1e-12  # a lighter edge would drown its vertex in rounding error
MOST_EDGES = 10_000_000
BATCH = 50_000  # links from new points to landmarks that are held at one time


def knn_graph(
    points: ArrayLike,
    neighbors: int,
    sigma1: float | None = None,
    scale: ArrayLike = 1.0,
    alpha: float = 0.0,
) -> "NeighborGraph":
    """Join each point to its `neighbors` nearest, and to any that tie with the last.

    An edge has the weight νᵢ exp(−d²/σ₁) νⱼ, where d is measured after dividing each
    coordinate by its `scale`. By default σ₁ is the square of the median distance to
    the last neighbour. The density weight is νᵢ = qᵢ^(−alpha), for qᵢ = Σⱼ exp(−d²/σ₁)
    over i and its neighbours. With alpha = 1, and neighbours that reach past the
    Gaussian's width, the random walk no longer depends on how densely points lie.

    Vertex i is point i. Copies of a point count as one neighbour and share all edges.

    >>> knn_graph([[0], [10], [30]], neighbors=1, sigma1=4, scale=10).degrees.round(3)
    array([0.779, 1.147, 0.368])
    """
    size = len(as_points("points", points))
    if check_count("neighbors", neighbors) > max(size - 1, 1):
        raise ValueError(f"there are only {size} points, so neighbors must be fewer")

    def reach(tree: KDTree) -> Array:
        return tree.query(tree.data, [min(neighbors + 1, tree.n)])[0][:, 0]

    return NeighborGraph(points, reach, sigma1, scale, alpha)


def radius_graph(
    points: ArrayLike,
    radius: float,
    sigma1: float | None = None,
    scale: ArrayLike = 1.0,
    alpha: float = 0.0,
) -> "NeighborGraph":
    """Join the scaled points that lie within `radius`, weighted as in `knn_graph`.

    By default σ₁ is the square of the radius.

    >>> radius_graph([[0], [1], [3]], radius=1.5)
    NeighborGraph(3 vertices, 1 edges)
    """
    radius = check_positive("radius", radius)
    return NeighborGraph(points, lambda t: np.full(t.n, radius), sigma1, scale, alpha)


def farthest_points(points: ArrayLike, count: int) -> Array:
    """The rows of `count` landmarks: row 0, then always the farthest from all so far.

    There are fewer if the distinct points run out.

    >>> farthest_points([[0], [1], [4], [9], [9]], count=5)
    array([0, 3, 2, 1])
    """
    points = np.ascontiguousarray(as_points("points", points))
    gaps = np.full(len(points), np.inf)
    chosen: list[int] = []
    rounding = TIE * np.ptp(points, axis=0).max() if len(points) else 0
    for _ in range(min(check_count("count", count), len(points))):
        if (widest := gaps.max()) <= rounding**2:
            break
        chosen.append(int(np.argmax(gaps >= (1 - TIE) * widest)))
        np.minimum(gaps, cdist(points[chosen[-1:]], points, "sqeuclidean")[0], out=gaps)
    return np.array(chosen, int)


class NeighborGraph(Graph):
    """A graph that can also join new points to its vertices, the landmarks.

    Its `states` are the points as given, and its `coordinates` are states / `scale`.
    `reach` gives the radius within which each point of a tree takes its neighbours.
    """

    scale: Array
    sigma1: float
    alpha: float
    nu: Array
    _tree: KDTree  # of the distinct coordinates
    _first: Array  # the first vertex at each of those
    _copies: Array
    _nearest: int
    _box: tuple[Array, Array]

    def __init__(
        self,
        points: ArrayLike,
        reach: Callable[[KDTree], Array],
        sigma1: float | None,
        scale: ArrayLike,
        alpha: float,
    ) -> None:
        points, scale = as_points("points", points), as_numbers("scale", scale).copy()
        refuse("scale", scale, scale <= 0, "points are divided by it; make it positive")
        if not len(points) or scale.shape not in ((), points.shape[1:]):
            raise ValueError(
                f"a graph needs at least one point, and one scale or one for each "
                f"coordinate, not points of shape {points.shape} and the scale {scale}"
            )
        if not (isinstance(alpha, Real) and 0 <= alpha <= 1):
            raise ValueError(f"alpha must be between 0 and 1, not {alpha!r}")
        scaled = points / scale
        distinct, first, place, copies = np.unique(
            scaled, return_index=True, return_inverse=True, return_counts=True, axis=0
        )
        tree, place = KDTree(distinct), place.ravel()
        radii = reach(tree)
        if sigma1 is None:
            sigma1 = float(np.median(radii)) ** 2 or 1.0
        sigma1 = check_positive("sigma1", sigma1)

        weights = _gaussian_weights(scaled, radii[place], sigma1)
        nu = (1 + weights.sum(axis=1)) ** -float(alpha)
        weights = sparse.diags_array(nu) @ weights @ sparse.diags_array(nu)
        super().__init__(weights, points, scaled)
        self.scale, self.sigma1, self.alpha, self.nu = scale, sigma1, alpha, nu
        self._tree, self._first, self._copies = tree, first, copies
        # A new point's weights fade out, so it needs more neighbours than a landmark.
        typical = np.median(np.diff(weights[first][:, first].indptr))
        self._nearest = min(int(1.25 * typical) + 2, tree.n)
        # From further out the landmarks all look equally far, and then d² overflows.
        margin = 1e4 * np.ptp(distinct, axis=0).max() * scale
        self._box = points.min(axis=0) - margin, points.max(axis=0) + margin

    def links(self, states: Any) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Weights w and shares s, from each state (row) to each vertex (column).

        The weights are ν(x) exp(−d²/σ₁) νⱼ, as on the edges. The shares are
        Shepard's: they go as 1/d² and sum to 1, so a landmark gives itself everything.
        Both fade to zero at the first landmark left out, so that neither jumps when
        the set of neighbours changes.
        """
        points = as_points("states", states, self.states.shape[1]).clip(*self._box)
        distances, near = self._tree.query(points / self.scale, self._nearest + 1)
        distances, edge, near = distances[:, :-1], distances[:, -1:], near[:, :-1]
        vertices, closest = self._first[near], distances[:, :1]
        # Squaring twice is far quicker than a fourth power. All may tie with the edge.
        fade = 1 - np.square(_ratio(distances, edge) ** 2) + LIGHTEST
        fade /= fade[:, :1]

        # A far point's weights would underflow, so the largest is kept at 1/e.
        exponents = distances**2 / self.sigma1
        exponents -= (exponents[:, :1] - 1).clip(min=0)
        weights = np.exp(-exponents) * fade * self._copies[near]
        weights *= weights.sum(axis=1, keepdims=True) ** -self.alpha * self.nu[vertices]

        shares = (fade * _ratio(closest, distances)) ** 2
        shares /= shares.sum(axis=1, keepdims=True)
        places = vertices.ravel(), self._nearest * np.arange(len(points) + 1)
        shape = len(points), len(self)
        return (
            sparse.csr_array((weights.ravel(), *places), shape),
            sparse.csr_array((shares.ravel(), *places), shape),
        )

    def interpolate(self, vectors: Array, states: Any) -> Array:
        """Σ sⱼ(x) vectors[j] at each point x: continuous, and exact at landmarks."""
        table = np.ascontiguousarray(vectors)
        return self.extend(lambda _, shares: shares @ table, states)

    def extend(self, rule: Callable[..., Array], states: Any) -> Array:
        """`rule(*links(states))` in batches, so only the answer takes much memory."""
        points, step = as_points("states", states), BATCH // self._nearest + 1
        if len(points) <= step:
            return rule(*self.links(points))
        rows = np.empty((len(points), *rule(*self.links(points[:1])).shape[1:]))

        def fill(half: slice) -> None:
            for start in range(half.start, half.stop, BATCH):
                some = points[start : min(start + BATCH, half.stop)].clip(*self._box)
                # Searches are quicker if each is near the last, as in a tree's order.
                order = KDTree(some / self.scale, 64, balanced_tree=False).indices
                for batch in np.split(order, range(step, len(some), step)):
                    rows[start + batch] = rule(*self.links(some[batch]))

        in_halves(fill, len(points), len(points) * self._nearest)
        return rows


def _gaussian_weights(points: Array, radii: Array, sigma1: float) -> sparse.csr_array:
    """exp(−d²/σ₁) wherever either of two points lies within the other's radius."""
    tree, radii = KDTree(points), (1 + TIE) * radii
    counts = tree.query_ball_point(points, radii, return_length=True)
    if counts.sum() > 2 * MOST_EDGES:
        raise ValueError(
            f"the graph would have more than {MOST_EDGES:,} edges; join fewer "
            f"neighbours, or thin out crowded and repeated points with farthest_points"
        )
    starts = np.repeat(np.arange(len(points)), counts)
    ends = np.concatenate(tree.query_ball_point(points, radii))
    starts, ends = starts[starts != ends], ends[starts != ends]
    squares = sum((axis[starts] - axis[ends]) ** 2 for axis in points.T)
    gaussians = np.exp(-squares / sigma1).clip(min=LIGHTEST)
    weights = sparse.csr_array((gaussians, (starts, ends)), (len(points), len(points)))
    return weights.maximum(weights.T)


def _ratio(smaller: Array, larger: Array) -> Array:
    """smaller / larger, where 0 / 0 is 1."""
    return (smaller + 1e-300) / (larger + 1e-300)
