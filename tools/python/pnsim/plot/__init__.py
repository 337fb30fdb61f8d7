"""Draws results. The library works out every number (pnsim/plot.h); this package only draws."""
from .plots import Plot, Refusal

__all__ = ["Plot", "Refusal"]
