# The thesis's three rules on the characters, with the cross-entropy and today's widths.
# tools/reproduce/propagation.py sets the activation, the layers, the rule and its rate.
model: backprop
presentations: 60000
data: {source: characters, scale: none}
backprop: {epsilon: 0.4}
machine:
  preset: slow
  fused: false
  pns: 32
  pns_per_chip: 32
  on_chip: {topology: bus}
  off_chip: {topology: mesh}
study:
  seeds: 30
