# The thesis's arm task: a 40-20-32 network learns the joint angles from the hand's position, with
# one PN per node. The thesis states no rate, momentum or first weights, so these are
# pnsim's own.
model: backprop
presentations: 200000
data:
  source: arm
  scale: none
backprop:
  hidden: [20]
  activation: sigmoid
  loss: squared
  format: Q3.12
  delta_bits: 8
  init_range: 0.3
  rate: 0.25
  momentum: 0.5
  guard_bits: 0  # the thesis's momentum has the weights' format
  epsilon: 0.15
  propagation: exact
machine:
  fused: false
  preset: slow
  pns: per-node
