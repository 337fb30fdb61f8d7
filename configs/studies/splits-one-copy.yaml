# One copy of the network on many chips: with its nodes spread, its layers in a pipeline, or each
# node split in halves or quarters. `mirror` and `exact` learn the same weights.
backprop: {accumulate: 1}
machine: {placement: spread, split_inputs: 1}
study:
  base: splits-base.yaml
  seeds: 6
  variants:
    spread by 1:
      backprop: {accumulate: 1, propagation: mirror}
      machine: {placement: spread}
    halves by 1:
      backprop: {accumulate: 1, propagation: mirror}
      machine: {split_inputs: 2}
    quarters by 1:
      backprop: {accumulate: 1, propagation: mirror}
      machine: {split_inputs: 4}
    spread by 16:
      backprop: {accumulate: 16, propagation: exact}
      machine: {placement: spread}
    pipeline by 16:
      backprop: {accumulate: 16, propagation: exact}
      machine: {placement: consecutive}
    halves by 16:
      backprop: {accumulate: 16, propagation: exact}
      machine: {split_inputs: 2}
    quarters by 16:
      backprop: {accumulate: 16, propagation: exact}
      machine: {split_inputs: 4}
    spread by 64:
      backprop: {accumulate: 64, propagation: exact}
      machine: {placement: spread}
    pipeline by 64:
      backprop: {accumulate: 64, propagation: exact}
      machine: {placement: consecutive}
    halves by 64:
      backprop: {accumulate: 64, propagation: exact}
      machine: {split_inputs: 2}
    quarters by 64:
      backprop: {accumulate: 64, propagation: exact}
      machine: {split_inputs: 4}
  vary:
    machine.rows_in_flight: [4, 16]  # 4 is the default
    machine.chips: [4, 16, 64, 256]
    machine.off_chip.latency: [4, 100]
    machine.off_chip.width: [64, 8]
    machine.off_chip.pj_per_bit: [0.5, 10]
    machine.cells: [fast, auto]  # `auto` shows how much of a lead is the leakage of fast cells
