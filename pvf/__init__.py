"""Proto-value functions: features learned from the shape of an agent's world.

Data runs one way: world → samples → graph → basis → control.
"""

from importlib import import_module
from typing import Any

from pvf.bases.basis import Fit, GraphBasis, fit
from pvf.bases.bellman import bellman_features
from pvf.bases.eigen import Eigenbasis, eigenbasis
from pvf.bases.green import GreenFunction, green_function
from pvf.bases.handmade import chebyshev_basis, polynomial_basis, rbf_basis, tile_basis
from pvf.bases.learned import learn_basis
from pvf.bases.sweep import sweep_cut
from pvf.bases.wavelets import WaveletTree, diffusion_wavelets
from pvf.control.lspi import lspi, lstdq
from pvf.control.options import Option, Plan, room_options, value_iteration
from pvf.control.q_learning import q_learning
from pvf.control.results import Estimate, Result
from pvf.control.rpi import rpi
from pvf.control.subgoals import Clusters, find_clusters, find_subgoals
from pvf.graphs.cuts import (
    Cut,
    Sweep,
    cheeger_constant,
    cheeger_cut,
    conductance,
    sweep,
)
from pvf.graphs.directed import directed_graph
from pvf.graphs.graph import Graph, as_graph
from pvf.graphs.laplacians import laplacian
from pvf.graphs.neighbors import NeighborGraph, farthest_points, knn_graph, radius_graph
from pvf.graphs.reweighting import reward_adapted
from pvf.graphs.transitions import transition_graph
from pvf.samples import Samples
from pvf.sampling import Episodes, collect, rollout
from pvf.worlds.chains import chain
from pvf.worlds.grids import GridWorld, Rooms, four_rooms, maze, read_map, rooms
from pvf.worlds.judging import arrives, share_of_optimal
from pvf.worlds.mdp import MDP, Outcomes
from pvf.worlds.planning import Solution, evaluate_policy, greedy, lookahead, solve

__all__ = [
    "Clusters",
    "Cut",
    "Eigenbasis",
    "Episodes",
    "Estimate",
    "Fit",
    "Graph",
    "GraphBasis",
    "GreenFunction",
    "GridWorld",
    "MDP",
    "NeighborGraph",
    "Option",
    "Outcomes",
    "Plan",
    "Result",
    "Rooms",
    "Samples",
    "Solution",
    "Sweep",
    "WaveletTree",
    "arrives",
    "as_graph",
    "bellman_features",
    "chain",
    "chebyshev_basis",
    "cheeger_constant",
    "cheeger_cut",
    "collect",
    "conductance",
    "diffusion_wavelets",
    "directed_graph",
    "eigenbasis",
    "evaluate_policy",
    "farthest_points",
    "find_clusters",
    "find_subgoals",
    "fit",
    "four_rooms",
    "greedy",
    "green_function",
    "knn_graph",
    "laplacian",
    "learn_basis",
    "lookahead",
    "lspi",
    "lstdq",
    "maze",
    "polynomial_basis",
    "q_learning",
    "radius_graph",
    "rbf_basis",
    "read_map",
    "reward_adapted",
    "rollout",
    "room_options",
    "rooms",
    "rpi",
    "share_of_optimal",
    "solve",
    "sweep",
    "sweep_cut",
    "tile_basis",
    "transition_graph",
    "value_iteration",
]


def __getattr__(name: str) -> Any:
    # On first use only, so that importing pvf loads neither matplotlib nor ipywidgets.
    if name in ("figures", "explore"):
        figures = import_module("pvf.figures")
        return figures if name == "figures" else figures.explore
    raise AttributeError(f"module 'pvf' has no attribute {name!r}")
