"""Proto-value functions: features learned from the shape of an agent's world.

Data runs one way: world → samples → graph → basis → control.
"""

import importlib
import inspect
import typing

# Type checkers and editors take a name to be public if it is imported `as` itself, or
# by `*`, which brings the names in that module's `__all__`.
from pvf.bases.basis import Fit as Fit, GraphBasis as GraphBasis, fit as fit
from pvf.bases.bellman import bellman_features as bellman_features
from pvf.bases.eigen import Eigenbasis as Eigenbasis, eigenbasis as eigenbasis
from pvf.bases.green import *
from pvf.bases.handmade import *
from pvf.bases.learned import learn_basis as learn_basis
from pvf.bases.sweep import sweep_cut as sweep_cut
from pvf.bases.wavelets import *
from pvf.control.lspi import lspi as lspi, lstdq as lstdq
from pvf.control.options import *
from pvf.control.q_learning import q_learning as q_learning
from pvf.control.results import Estimate as Estimate, Result as Result
from pvf.control.rpi import rpi as rpi
from pvf.control.subgoals import *
from pvf.graphs.cuts import *
from pvf.graphs.directed import directed_graph as directed_graph
from pvf.graphs.graph import Graph as Graph, as_graph as as_graph
from pvf.graphs.laplacians import laplacian as laplacian
from pvf.graphs.neighbors import *
from pvf.graphs.reweighting import reward_adapted as reward_adapted
from pvf.graphs.transitions import transition_graph as transition_graph
from pvf.samples import Samples as Samples
from pvf.sampling import Episodes as Episodes, collect as collect, rollout as rollout
from pvf.worlds.chains import chain as chain
from pvf.worlds.grids import *
from pvf.worlds.judging import arrives as arrives, share_of_optimal as share_of_optimal
from pvf.worlds.mdp import MDP as MDP, Outcomes as Outcomes
from pvf.worlds.planning import *

if not typing.TYPE_CHECKING:  # a checker cannot work this list out, and needs none
    __all__ = [name for name in dir() if not name.startswith("_")]
    __all__ = [name for name in __all__ if not inspect.ismodule(globals()[name])]


def __getattr__(name: str) -> typing.Any:
    # On first use only, so that importing pvf loads neither matplotlib nor ipywidgets.
    if name in ("figures", "explore"):
        figures = importlib.import_module("pvf.figures")
        return figures if name == "figures" else figures.explore
    raise AttributeError(f"module 'pvf' has no attribute {name!r}")
