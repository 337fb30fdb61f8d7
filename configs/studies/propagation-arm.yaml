# propagation.yaml on the arm, with the rates that propagation-rates.yaml chooses for that task.
presentations: 60000
machine:
  pns: 32
  placement: spread
  on_chip: {topology: bus}
study:
  base: ../backprop-arm.yaml
  seeds: 30
  variants:
    exact: {backprop: {propagation: exact, rate: 2}}
    sign: {backprop: {propagation: sign, rate: 1}}
    threshold: {backprop: {propagation: threshold, rate: 2}}
    mirror: {backprop: {propagation: mirror, rate: 2}}
    partial-sum: {backprop: {propagation: partial-sum, rate: 2}}
    random: {backprop: {propagation: random, rate: 1}}
  vary:
    machine.off_chip.topology: [mesh, bus]
    machine.off_chip.latency: [1, 256]
    machine.pns_per_chip: [32, 16, 8, 4, 2, 1]
