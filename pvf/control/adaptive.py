"""RPI with Bellman-error features: policy iteration on a basis that suits each policy.

Each round fits the policy's V on the eigenvectors plus Bellman errors, and improves
the policy by looking one step ahead on the empirical model. It ends where a table of
the same counts would, and at a higher cost.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from pvf._inputs.checks import Array
from pvf._inputs.coverage import Coverage
from pvf._numerics.magnitudes import series_sizes
from pvf._numerics.threads import one_blas_thread
from pvf.bases.basis import GraphBasis
from pvf.bases.bellman import bellman_features
from pvf.control.results import Estimate, Result
from pvf.samples import Samples
from pvf.worlds.mdp import MDP
from pvf.worlds.planning import lookahead

SLACK = 1e-9  # action values this close, as a share of their scale, count as equal
PLAIN_ROUNDS = 8


@one_blas_thread()
def adaptive_iteration(
    samples: Samples, basis: Any, gamma: float, initial_policy: Any, max_iterations: int
) -> Result:
    """The default of `rpi`, starting from the eigenvectors in `basis`.

    A policy is kept as a mask, `chosen`, and picks evenly among the actions that it
    marks. `initial_policy` is None, or a function from states to such a mask.
    """
    coverage = Coverage.of(samples)
    seen, s, s_next = samples.indexed()  # the model needs only the states that occur
    model = MDP.from_samples(
        replace(samples, states=s, next_states=s_next, n_states=len(seen))
    )
    tried = coverage.allowed(seen)
    chosen = _prefer(initial_policy(seen), tried) if initial_policy else tried
    history = []
    for done in range(max_iterations):
        # 1. Add Bellman errors until δ is negligible. Far from a reward, a value of
        # 1e-100 may decide an action, so δ is measured against the value's rough size.
        P, r = model.under(chosen / chosen.sum(axis=1, keepdims=True))
        scale = series_sizes(gamma * P, r)
        Phi, w = bellman_features(P, r, gamma, basis.vectors, scale=scale)
        V = Phi @ w

        # 2. Look ahead.
        Q, best = _best_actions(model, tried, gamma, V, scale)
        grown = GraphBasis(basis.graph, Phi)
        history.append(ValueEstimate(grown, w, coverage, 0.0, Q, best))

        # Where two rewards compete, their border may move by only one state a round.
        # So a run that drags on looks twice as far ahead each time.
        if done > PLAIN_ROUNDS:
            for _ in range(min(2 ** (done - PLAIN_ROUNDS) - 1, len(V))):
                V = lookahead(model, V, gamma).max(axis=1)
            _, best = _best_actions(model, tried, gamma, V, scale)

        # 3. Make the policy greedy, keeping its present actions on a tie.
        evaluated, chosen = chosen, _prefer(chosen, best)
        if converged := np.array_equal(chosen, evaluated):
            break
    return Result(history[-1], tuple(history), converged)


def _best_actions(
    model: MDP, tried: Array, gamma: float, V: Array, scale: Array
) -> tuple[Array, Array]:
    """Q = r + γPV, and which of the actions tried tie for the best, within rounding."""
    Q = np.where(tried, lookahead(model, V, gamma), -np.inf)
    future = gamma * (model.transitions @ np.maximum(scale, np.abs(V)))
    doubt = SLACK * (np.abs(model.rewards) + future.reshape(Q.shape))
    return Q, Q + doubt >= (Q - doubt).max(axis=1, keepdims=True)


def _prefer(incumbents: Array, candidates: Array) -> Array:
    """In each row, the incumbents that are still candidates, or else all candidates."""
    both = incumbents & candidates
    return np.where(both.any(axis=1, keepdims=True), both, candidates)


class ValueEstimate(Estimate):
    r"""One round of default :func:`rpi`, which fits state values and looks ahead.

    .. math::

        \hat V(s) &= \phi(s)^\top w, \\
        \hat Q &= r + \gamma P \hat V .

    Attributes
    ----------
    table : array of shape (states seen, actions)
        The action values :math:`\hat Q` of the states in the samples.
    ties : array of shape (states seen, actions)
        True at the actions that tie for the best in their row of `table`.
    """

    table: Array
    ties: Array

    def values(self, states: Any) -> Array:
        """The fitted values of the policy that this round evaluated.

        Once the policy has converged, these are also the row maxima of `q`.

        Parameters
        ----------
        states : array of shape (n,)
            A batch of ids.

        Returns
        -------
        array of shape (n,)
            ``basis(states) @ weights``, which is 0 at a state never seen.
        """
        return self.basis(states) @ self.weights

    def policy(self, states: Any) -> Array:
        return self.best(states).argmax(axis=1)

    def best(self, states: Any) -> Array:
        """Which actions tie for the best.

        Parameters
        ----------
        states : array of shape (n,)
            A batch of ids.

        Returns
        -------
        array of shape (n, actions)
            True at each state's best actions.
        """
        rows = self.coverage.rows(states)
        return np.where(rows[:, None] < 0, self.coverage.tried[-1], self.ties[rows])

    def _predict(self, states: Array) -> Array:
        rows = self.coverage.rows(states)
        return np.where(rows[:, None] < 0, 0, self.table[rows])
