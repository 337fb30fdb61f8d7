# One copy of the network on many chips, with its nodes spread or its layers in a pipeline.
# Each size of group has the rate that splits-rates.yaml chooses for it.
backprop: {threshold: 0.01}  # the default is as large as the first weights
study:
  base: splits-base.yaml
  seeds: 3
  variants:
    spread by 1:
      backprop: {accumulate: 1, rate: {from: 0, to: 0.25, over: 200}}
    spread by 16:
      backprop: {accumulate: 16, rate: {from: 0, to: 0.125, over: 3200}}
    spread by 64:
      backprop: {accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}
    pipeline by 16:
      backprop: {accumulate: 16, rate: {from: 0, to: 0.125, over: 3200}}
      machine: {placement: consecutive}
    pipeline by 64:
      backprop: {accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}
      machine: {placement: consecutive}
  vary:
    backprop.propagation: [exact, threshold, mirror]
    machine.chips: [4, 16, 64, 256]
    machine.off_chip.latency: [4, 100]
    machine.off_chip.width: [64, 8]
    machine.off_chip.pj_per_bit: [0.5, 10]
