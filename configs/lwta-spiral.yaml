# The LWTA paper's second experiment: ten nodes in a line learn a spiral, in 8 bits and
# without a multiplier. The snapshots are taken where the paper's figures show the map.
model: kohonen
presentations: 18000
data: {source: spiral, rows: 1000, scale: none}
kohonen:
  map: [10]
  format: U8.0
  rounding: truncate # the paper does not say; floor drags the map into a corner
  metric: chessboard
  rule: shift
  alpha: {0: 0, 4000: 1, 8000: 2, 12000: 3}
  beta: {0: 0, 2000: 1, 6000: 2, 10000: 3, 14000: 4}
  stretch: 1
  init: 125
  winner: chain
machine: {pns: 10, fused: false, preset: slow}
record:
  snapshots: [0, 1000, 2000, 3000, 12000, 18000]
