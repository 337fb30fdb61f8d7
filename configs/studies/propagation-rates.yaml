# Chooses each rule's learning rate for propagation.yaml: the one with the fewest median
# presentations to converge, and the lower on a tie. These seeds are used for nothing else.
# `mirror` and `partial-sum` learn the weights of `exact`, and so take its rate.
seed: 101
presentations: 60000
machine: {pns: 1}
study:
  base: ../backprop-characters.yaml
  seeds: 15
  vary:
    backprop.propagation: [exact, sign, threshold, random]
    backprop.rate: [0.125, 0.25, 0.5, 1, 2, 4]
