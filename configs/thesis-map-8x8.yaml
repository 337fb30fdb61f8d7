# The thesis's 8x8 map (figures 7.1, 7.2 and 7.4). Try --set data.source=disc or cross.
# With --set kohonen.format=U0.8, the map stops moving as the learning rate falls.
model: kohonen
presentations: 20000
data: {source: square, rows: 5000, scale: none}
kohonen:
  map: [8, 8]
  format: U0.16
  rounding: truncate
  metric: euclidean
  rule: bubble
  rate: {from: 0.5, to: 0.01, over: 10000}
  radius: {from: 4, to: 0, over: 10000}
machine: {pns: per-node, fused: false, preset: slow}
record:
  snapshots: [0, 100, 1000, 5000, 10000, 20000]
