"""Simulates an array of processor nodes that trains neural networks. See docs/python.md."""
from ._calls import decode
from ._library import lib
from .commands import estimate, load, optimize, price, run, sweep
from .errors import Error, FailedError, InvalidError, Notice
from .simulation import Result, Simulation
from .study import Study
from .table import Optimum, Table

__all__ = ["Error", "FailedError", "InvalidError", "Notice", "Optimum", "Result", "Simulation",
           "Study", "Table", "estimate", "load", "optimize", "price", "run", "sweep"]
__version__: str = decode(lib.pnsim_version())
