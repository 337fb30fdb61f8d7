# The thesis's character task: 26 letters in 11 fonts, on a 144-30-26 network with one PN per node.
# The thesis states no rate, momentum or first weights; these are pnsim's own.
model: backprop
presentations: 200000
data:
  source: characters
  scale: none
backprop:
  hidden: [30]
  activation: sigmoid
  loss: squared
  format: Q3.12
  delta_bits: 8
  init_range: 0.3
  rate: 0.25
  momentum: 0.5
  guard_bits: 0  # the thesis's momentum has the weights' format
  epsilon: 0.4
  propagation: exact
machine:
  fused: false
  preset: slow
  pns: per-node
