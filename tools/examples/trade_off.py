"""From an array to a figure: how much accuracy does a map lose as its energy falls?

Usage: python3 trade_off.py [FIGURE.png]
"""
import sys

import numpy as np

import pnsim

# Six overlapping classes in eight dimensions. Put your own rows and labels here.
generator = np.random.default_rng(1)
labels = generator.integers(6, size=1500)
rows = generator.normal(size=(6, 8))[labels] + generator.normal(size=(1500, 8))

study = pnsim.sweep(
    {"model": "kohonen", "presentations": 5000, "machine": {"pns": 4}},
    data=rows[:1000], labels=labels[:1000], test=(rows[1000:], labels[1000:]),
    vary={"kohonen.map": [[2, 2], [4, 4], [8, 8]], "kohonen.format": ["U0.6", "U0.8", "U0.16"]},
    seeds=6)

print(study.query(pareto=["cost.joules", "test.accuracy"], sort="cost.joules"))
study.figure("pareto-joules").savefig(sys.argv[1] if len(sys.argv) > 1 else "trade-off.png")
