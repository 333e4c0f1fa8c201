"""Diffusion wavelets (Coifman and Maggioni, 2006): a basis from dilation.

The lazy walk T = I − L / 2d_max forgets detail, so its powers have ever lower rank.
Level 0 has the vertices for its scaling functions Φ₀, and T₀ = T. Then, in turn::

    Tⱼ ≈ Q QᵀTⱼ       pivoted QR, stopped when no column has more than ε left
    Φⱼ₊₁ = Φⱼ Q       the scaling functions that survive 2ʲ steps of the walk
    Ψⱼ = Φⱼ Q′        the wavelets, which those steps wipe out; [Q Q′] is orthogonal
    Tⱼ₊₁ = QᵀTⱼ²Q     the walk of twice as many steps, on the smaller basis
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from scipy.sparse.csgraph import connected_components

from pvf._inputs.checks import Array, as_numbers, check_positive
from pvf._numerics.threads import suitable_threads
from pvf.bases.basis import GraphBasis, check_columns, largest
from pvf.graphs.graph import GraphLike, as_graph
from pvf.graphs.laplacians import laplacian

MOST_STATES = 2500  # the matrices are dense: time grows as n³ and memory as n²
MOST_LEVELS = 30  # each squaring doubles the rounding error


@dataclass(frozen=True, eq=False, repr=False)
class Level:
    """Φⱼ and Ψⱼ as columns over the vertices, and T to the power 2ʲ on the basis Φⱼ.

    Columns are in the order of their centres, the vertices that they gather round.
    """

    scaling: Array
    scaling_centers: Array
    wavelets: Array
    wavelet_centers: Array
    operator: Array

    def __repr__(self) -> str:
        counts = len(self.scaling_centers), len(self.wavelet_centers)
        return "Level({} scaling functions, {} wavelets)".format(*counts)

    @property
    def labels(self) -> Array:
        """Each vertex's cluster: the first scaling function that is largest there."""
        top = self.scaling.max(axis=1, keepdims=True)
        return (self.scaling >= top - 1e-6 * np.abs(top)).argmax(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class WaveletTree(GraphBasis):
    """The `levels`, finest first, and the orthonormal basis `vectors`, coarsest first.

    That is the last level's scaling functions, then each level's wavelets. Within a
    level any first few are spread over the graph.
    """

    levels: tuple[Level, ...]

    @property
    def sizes(self) -> list[int]:
        """The number of scaling functions at each level."""
        return [len(level.operator) for level in self.levels]

    def analyze(self, values: ArrayLike) -> Array:
        """The coefficient of each of `vectors` in a function on the vertices."""
        return self.vectors.T @ as_columns("values", values, len(self.graph))

    def synthesize(self, coefficients: ArrayLike) -> Array:
        """The function on the vertices that has these coefficients."""
        return self.vectors @ as_columns("coefficients", coefficients, len(self.graph))

    def coarsest(self, k: int) -> GraphBasis:
        """The first k of `vectors`, as a basis for when the values are not known."""
        k = check_columns("k", k, len(self.graph))
        return GraphBasis(self.graph, self.vectors[:, :k].copy())

    def best(self, values: ArrayLike, k: int) -> GraphBasis:
        """The k of `vectors` with the largest coefficients in `values`."""
        coefficients = self.analyze(values).reshape(len(self.graph), -1)
        sizes = np.hypot.reduce(coefficients, axis=1, initial=0)
        return GraphBasis(self.graph, self.vectors[:, largest("k", k, sizes)])


def diffusion_wavelets(graph: GraphLike, epsilon: float = 0.01) -> WaveletTree:
    """The tree of a graph with at most 2,500 vertices, at the precision `epsilon`.

    A smaller `epsilon` follows the walk more closely, with wider functions. The tree
    ends with one constant for each component, or else after 2³⁰ steps: an edge too
    light to be crossed by then counts as cut.

    >>> tree = diffusion_wavelets(np.eye(8, k=1) + np.eye(8, k=-1))
    >>> tree.sizes
    [8, 8, 7, 5, 4, 3, 3, 2, 1]
    >>> tree.analyze(np.ones(8)).round(3) + 0
    array([2.828, 0.   , 0.   , 0.   , 0.   , 0.   , 0.   , 0.   ])
    """
    graph = as_graph(graph)
    check_compressible(size := len(graph), epsilon)
    differences = laplacian(graph).toarray()
    operator = np.eye(size) - differences / (differences.diagonal().max() or 1) / 2
    count, labels = connected_components(graph.weights, directed=False)
    constants = np.eye(count)[labels] / np.sqrt(np.bincount(labels))
    scaling, centers = np.eye(size), np.arange(size)
    levels: list[Level] = []
    blocks: list[Array] = []
    with suitable_threads(size):
        while len(operator) > count and len(levels) < MOST_LEVELS:
            q, rank = _split(operator, scaling.T @ constants, epsilon)
            turn, detail_centers = _localize(scaling @ q[:, rank:])
            blocks.append(scaling @ (q[:, rank:] @ turn))
            order = np.argsort(detail_centers)
            detail = blocks[-1][:, order], detail_centers[order]
            levels.append(Level(scaling, centers, *detail, operator))
            if rank < len(operator):
                turn, centers = _localize(scaling @ q[:, :rank])
                q = q[:, :rank] @ turn[:, np.argsort(centers)]
                scaling, centers, operator = scaling @ q, np.sort(centers), operator @ q
            operator = operator.T @ operator
    levels.append(Level(scaling, centers, scaling[:, :0], centers[:0], operator))
    return WaveletTree(graph, np.hstack([scaling, *blocks[::-1]]), tuple(levels))


def compress(matrix: Array, epsilon: float) -> tuple[Array, int]:
    """An orthogonal Q, and how many of its columns span each of `matrix`'s to ε."""
    q, r, _ = linalg.qr(matrix * _handicaps(matrix.shape[1]), pivoting=True)
    return q, int((np.abs(r.diagonal()) > epsilon).sum())


def check_compressible(size: int, epsilon: float) -> None:
    """Refuse a matrix too large to hold densely, or a precision with no meaning."""
    if size > MOST_STATES:
        raise ValueError(
            f"dense powers of the walk are limited to {MOST_STATES:,} states, not "
            f"{size:,}; use fewer, or the sparse eigenbasis and evaluate_policy"
        )
    if not 1e-13 <= check_positive("epsilon", epsilon) < 1:
        raise ValueError(f"epsilon must be at least 1e-13 and below 1, not {epsilon}")


def as_columns(name: str, values: ArrayLike, size: int) -> Array:
    """One function on `size` states, or several side by side."""
    table = as_numbers(name, values)
    if table.ndim not in (1, 2) or len(table) != size:
        raise ValueError(f"{name} must be ({size},) or ({size}, m), not {table.shape}")
    return table


def _split(operator: Array, constants: Array, epsilon: float) -> tuple[Array, int]:
    """`compress`, then the slight tilt that puts `constants` in the kept span exactly.

    Whatever they lost would double with each squaring, until nothing was left.
    """
    q, rank = compress(np.hstack([operator, 2 * epsilon * constants]), epsilon)
    shadows = q[:, :rank] @ (q[:, :rank].T @ constants)
    mirrors = constants + shadows / np.linalg.norm(shadows, axis=0)
    mirrors /= np.linalg.norm(mirrors, axis=0)
    return q - 2 * mirrors @ (mirrors.T @ q), rank


def _localize(space: Array) -> tuple[Array, Array]:
    """The rotation that takes orthonormal columns nearest to spikes, and their places.

    Pivoting picks the vertices that the space tells apart best. The polar factor of
    their rows is the rotation with the largest sum of heights at those vertices.
    """
    _, pivots = linalg.qr(space.T * _handicaps(len(space)), mode="r", pivoting=True)
    centers = pivots[: space.shape[1]].astype(int)
    left, _, right = linalg.svd(space[centers].T)
    return left @ right, centers


def _handicaps(count: int) -> Array:
    """Factors just above 1, so that order, not rounding, picks among equal pivots."""
    return np.geomspace(1.0137, 1.0007, count)
