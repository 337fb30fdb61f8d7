# The thesis's one-dimensional map (figure 7.3): a chain of nodes winds through a square. With
# data.source=centered it crowds into the middle, where most inputs fall.
model: kohonen
presentations: 20000
data: {source: square, rows: 5000, scale: none}
kohonen:
  map: [64]
  format: U0.16
  rounding: truncate
  metric: euclidean
  rule: bubble
  rate: {from: 0.5, to: 0.01, over: 10000}
  radius: {from: 16, to: 0, over: 10000}
machine: {pns: per-node, fused: false, preset: slow}
record:
  snapshots: [0, 100, 1000, 5000, 10000, 20000]
