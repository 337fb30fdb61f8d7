# The LWTA paper's rule and chain search at a size that its authors could not build: 65,536 nodes,
# one per PN, on 256 chips. The paper's neighbourhood reaches only eight nodes from the winner, so
# `stretch` widens it here.
model: kohonen
presentations: 100000
data: {source: square, rows: 100000, scale: fit}
kohonen:
  map: [256, 256]
  format: U0.16
  rounding: nearest
  metric: chessboard
  rule: shift
  alpha: {from: 1, to: 5}
  beta: 0
  stretch: {0: 64, 2000: 32, 5000: 16, 10000: 8, 30000: 4}
  winner: chain
machine:
  fused: false
  pns: 65536
  pns_per_chip: 256
  clock_mhz: 25
  on_chip: {latency: 0, width: 32, pj_per_bit: 0.1}
  off_chip: {latency: 4, width: 8, pj_per_bit: 10}
host:
  transport: faithful  # the ranks pass the chain's messages; `collective` scales better
record:
  snapshots: [0, 1000, 10000, 100000]
