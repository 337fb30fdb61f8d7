"""Simulates an array of processor nodes that trains neural networks. See docs/python.md."""
from ._calls import decode
from ._library import lib
from .commands import estimate, load, price, run, sweep
from .errors import Error, FailedError, InvalidError, Notice
from .simulation import Result, Simulation
from .study import Study
from .table import Table

__all__ = ["Error", "FailedError", "InvalidError", "Notice", "Result", "Simulation", "Study",
           "Table", "estimate", "load", "price", "run", "sweep"]
__version__: str = decode(lib.pnsim_version())
