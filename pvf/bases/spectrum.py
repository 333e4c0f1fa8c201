"""The smallest eigenpairs of a graph's Laplacian.

Each connected component is solved alone, with its null vector known in advance. A small
one goes to a dense solver. For a large one, a function of L turns the smallest
eigenvalues into the largest and spreads them apart, and Lanczos finds those.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from pvf._inputs.checks import MEMORY, Array, check_memory
from pvf._numerics.threads import in_halves, mixed, one_blas_thread
from pvf.bases.canonical import RESOLUTION, canonical, ties
from pvf.bases.lanczos import lanczos
from pvf.bases.transforms import chebyshev_filter, fills_in, inverse
from pvf.graphs.graph import Graph
from pvf.graphs.laplacians import laplacian, masses

MAX_RESIDUAL = 2e-9  # of ‖Lφ − λφ‖, as a share of the norm of L
MAX_COPIES = 64  # of an eigenvalue that k cuts, to find before choosing among them


def smallest_eigenpairs(graph: Graph, k: int, kind: str) -> tuple[Array, Array]:
    """Eigenvalues (k,) ascending and vectors (n, k), each on a single component.

    Null vectors come first. Ties between components go to the earlier vertex. Values
    within 1e-12 of the norm count as equal, since rounding cannot order their vectors.

    >>> edge_and_point = Graph([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    >>> smallest_eigenpairs(edge_and_point, 3, "combinatorial")[1].round(2)
    array([[ 0.71,  0.  ,  0.71],
           [ 0.71,  0.  , -0.71],
           [ 0.  ,  1.  ,  0.  ]])
    """
    _check_memory(len(graph), 6 * k)
    operator = laplacian(graph, "normalized" if kind == "random_walk" else kind)
    root = np.ones(len(graph)) if kind == "combinatorial" else np.sqrt(masses(graph))
    count, labels = connected_components(graph.weights, directed=False)
    values, rows = np.zeros(k), np.zeros((k, len(graph)))
    found = []
    for label in range(min(count, k)):
        members = np.flatnonzero(labels == label)
        null = root[members] / root[members].max()
        # Not linalg.norm, which would wake threads that then get in Lanczos's way
        rows[label, members] = null = null / np.sqrt(np.square(null).sum())
        wanted = min(k - count, len(members) - 1)
        if wanted > 0:
            part = operator[members][:, members] if count > 1 else operator
            norm = 2 * part.diagonal().max() or 1.0  # between ‖L‖ and twice that
            part.data /= norm
            for value, row in zip(*_connected(part, null, wanted), strict=True):
                found.append((norm * value, norm * RESOLUTION, members, row))
    if found:
        levels, floors = np.array([entry[:2] for entry in found]).T
        order = np.argsort(levels)
        # Only null vectors get a zero, even if rounding has swamped another value.
        values[count:] = levels[order[: k - count]].clip(min=np.nextafter(0, 1))
        runs = [np.sort(order[run]) for run in ties(levels[order], floors[order])]
        for place, index in enumerate(np.concatenate(runs)[: k - count], count):
            _, _, members, row = found[index]
            rows[place, members] = row
    if kind == "random_walk":
        rows /= root
        _mend_light_vertices(graph, root, values[count:], rows[count:])
    return values, np.ascontiguousarray(rows.T)


def _connected(operator: sparse.csr_array, null: Array, k: int) -> tuple[Array, Array]:
    """The k eigenpairs after `null`, as rows, of an operator whose norm is up to 1."""
    values, vectors = _iterate(operator, null, k) or _dense(operator, null)
    vectors = canonical(operator, null, values, vectors, k)

    def largest_residual(half: slice) -> float:
        part = np.ascontiguousarray(vectors[:, half])
        errors = operator @ part
        errors -= part * values[half]
        return np.sqrt(np.einsum("ij,ij->j", errors, errors).max())

    residual = np.max(in_halves(largest_residual, k, vectors.size))
    if not residual <= MAX_RESIDUAL:
        raise ValueError(
            f"the eigenvectors have a residual of {residual:.0e}, as the weights span "
            f"too many orders of magnitude; raise the smallest weights or drop them"
        )
    return values[:k], vectors.T


@one_blas_thread()
def _iterate(
    operator: sparse.csr_array, null: Array, k: int
) -> tuple[Array, Array] | None:
    """At least k eigenpairs after `null`, with every copy of the last.

    None if the dense solver is faster, as on a graph that is small or has many edges.
    """
    size = len(null)
    filtering = fills_in(operator)
    width, widest, shift, transform = 2, max(k, MAX_COPIES), RESOLUTION, None
    while size > 5 * k + 50 * width and size**3 > 10_000 * operator.nnz:
        _check_memory(size, 6 * k + 10 * width)
        room = min(8 * k + 80 * width + 200, size - 1 - width, MEMORY // (8 * size))
        transform = transform or (
            chebyshev_filter(operator, k) if filtering else inverse(operator, shift)
        )
        rows = lanczos(transform, null, k, width, room)
        if rows is None and filtering:  # too crowded for a polynomial to tell apart
            transform, filtering = None, False
            continue
        if rows is not None and len(rows) >= k:
            values, vectors = _rayleigh_ritz(operator, rows)
            if not filtering and values[-1] > 1e6 * (values[0] + shift):
                # The largest 1/λ drowned out the others. A larger shift caps it.
                transform, shift = None, 1e-4 * values[-1]
                continue
            copies = max(map(len, ties(values, RESOLUTION + 1e-6 * values[-1])))
            if copies < width or width >= widest:
                return values, vectors
        # 2, 3, 7, 23, ...: three is enough for the pairs of a square or a ring.
        width = min(4 * width - 5, widest) if width < widest else 2 * width
    return None


def _dense(operator: sparse.csr_array, null: Array) -> tuple[Array, Array]:
    """Every eigenpair after `null`."""
    _check_memory(len(null), 5 * len(null))
    # Lifting the null vector above the rest keeps it out of the other vectors.
    values, vectors = np.linalg.eigh(operator.toarray() + 2 * np.outer(null, null))
    return values[:-1], vectors[:, :-1]


def _rayleigh_ritz(operator: sparse.csr_array, rows: Array) -> tuple[Array, Array]:
    """The best approximate eigenpairs within the span of `rows`."""

    def products(half: slice) -> tuple[Array, Array]:
        return rows @ rows[half].T, rows @ (operator @ rows[half].T)

    overlaps, energies = np.concatenate(in_halves(products, len(rows), rows.size), 2)
    whiten = np.linalg.inv(np.linalg.cholesky(overlaps))
    values, mixes = np.linalg.eigh(whiten @ energies @ whiten.T)
    return values, mixed(mixes.T @ whiten, rows).T


def _mend_light_vertices(graph: Graph, root: Array, values: Array, rows: Array) -> None:
    """Solve (I − P)f = λf for the entries where f = φ/√d only magnified rounding."""
    light = root < 1e-4 * root.max()
    if not light.any():
        return
    walk = laplacian(graph, "random_walk")
    for value, row in zip(values, rows, strict=True):
        lost = np.flatnonzero(light & (np.abs(row * root) < 1e-9))
        row[lost] = 0
        pull = walk[lost] @ row
        if pull.any():
            # The imaginary part keeps this solvable if λ is also an eigenvalue here.
            shift = (value + 1e-9j) * sparse.eye_array(len(lost))
            row[lost] = spsolve(walk[lost][:, lost] - shift, -pull).real


def _check_memory(size: int, vectors: int) -> None:
    name = f"these eigenvectors of a graph of {size:,} vertices"
    check_memory(name, size * vectors, "lower k or use a smaller graph")
