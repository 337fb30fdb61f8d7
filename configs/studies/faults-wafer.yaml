# One wafer holds a map of 2048x2048 nodes and 262,144 lanes, in PNs of six sizes. Nodes are placed
# on the living PNs, so every design learns the same map, and an estimate can rank them.
model: kohonen
presentations: 1000000
data: {source: uniform, dims: 256, rows: 20}
kohonen: {map: [2048, 2048], winner: grid}
machine:
  placement: tiles
  reticle_mm2: 46000
  on_chip: {topology: mesh}
