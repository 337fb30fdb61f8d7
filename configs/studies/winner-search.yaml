# Five winner searches and four mixes of them, each on links of its own, as a map grows from one
# chip of 16 nodes to 4,096. A map's price does not depend on its data, so one short run is enough.
# With a delay, that run's mean includes the wait for its last search.
# The clock and the links keep their defaults, so that a `machine.preset` can change them.
model: kohonen
presentations: 100
data: {source: uniform, rows: 20}
machine:
  fused: false
  pns: per-node
  pns_per_chip: 16
  placement: tiles
study:
  vary:
    kohonen.winner: [chain, central, tree, bus, grid,
                     [chain, central], [chain, tree], [chain, bus], [chain, grid]]
    data.dims: [2, 128]
    kohonen.delay: [0, 16]
    kohonen.map: [[4, 4], [8, 8], [16, 16], [32, 32], [64, 64], [128, 128], [256, 256]]
