# Ways to train one map on 64 chips that change its quality, each for several lengths of run.
# All start from the same ordered map.
model: kohonen
data: {source: uniform, rows: 2048}
kohonen: {map: [32, 32], init: pca}
machine: {chips: 64, pns_per_chip: 16, placement: tiles, fused: false}
study:
  seeds: 6
  variants:
    online: {}
    delay of 16: {kohonen.delay: 16}
    10-bit distances: {kohonen.distance_bits: 10}
    8-bit distances: {kohonen.distance_bits: 8}
    batches of 256: {kohonen: {training: batch, batch: 256}}
    batches of 2048: {kohonen: {training: batch, batch: 2048}}
    64 replicas: {kohonen: {training: batch, batch: 2048, replicas: 64}}
    batches of 2048 to radius 2: {kohonen: {training: batch, batch: 2048, radius: {from: 16, to: 2}}}
  vary:
    data.dims: [2, 128]
    presentations: [6144, 12288, 24576]
    kohonen.winner: [chain, tree]
