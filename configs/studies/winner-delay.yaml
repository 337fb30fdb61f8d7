# What a delayed update costs in quality. Every search finds the same winners, so one is enough.
model: kohonen
presentations: 20000
data: {source: uniform, rows: 2000}
machine: {pns: per-node, pns_per_chip: 16, placement: tiles, fused: false}
study:
  seeds: 12
  variants:
    4x4 with 2 inputs: {kohonen.map: [4, 4], data.dims: 2}
    64x64 with 2 inputs: {kohonen.map: [64, 64], data.dims: 2}
    4x4 with 128 inputs: {kohonen.map: [4, 4], data.dims: 128}
    32x32 with 128 inputs: {kohonen.map: [32, 32], data.dims: 128}
  vary:
    kohonen.delay: [0, 16, 256, 1024]
