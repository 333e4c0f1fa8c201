"""The graph that an agent learns by walking."""

from scipy import sparse

from pvf.graphs.graph import Graph
from pvf.samples import Samples, check_samples


def transition_graph(samples: Samples) -> Graph:
    """Every state seen, with an edge of weight 1 wherever a step joined two of them.

    The graph ignores how often a step was taken and in which direction, so it does
    not depend on the policy that explored. It has no self-loops.

    Parameters
    ----------
    samples : Samples
        Steps between state ids.

    Returns
    -------
    Graph
        Its `states` are the ids that were seen, in ascending order.

    Examples
    --------
    >>> pvf.transition_graph(pvf.collect(pvf.chain(5, rewards={}), 1000, seed=0))
    Graph(5 vertices, 4 edges)
    """
    if not check_samples(samples).finite:
        raise ValueError("a transition graph needs state ids; on points use knn_graph")
    seen, starts, ends = samples.indexed()
    moved = sparse.csr_array((starts != ends, (starts, ends)), (len(seen), len(seen)))
    return Graph(moved + moved.T > 0, seen, n_states=samples.n_states)
