# Six ways for hidden nodes to learn their fan-out weights, as 32 PNs spread over ever more chips
# with ever slower links. Each PN holds at most one hidden node and one output node.
# Each rule has the rate that propagation-rates.yaml chooses for it.
# The clock and the widths are not set here, so that a `machine.preset` can change them.
presentations: 60000
machine:
  pns: 32
  placement: spread
  on_chip: {topology: bus}
study:
  base: ../backprop-characters.yaml
  seeds: 30
  variants:
    exact: {backprop: {propagation: exact, rate: 1}}
    sign: {backprop: {propagation: sign, rate: 0.5}}
    threshold: {backprop: {propagation: threshold, rate: 1}}
    mirror: {backprop: {propagation: mirror, rate: 1}}
    partial-sum: {backprop: {propagation: partial-sum, rate: 1}}
    random: {backprop: {propagation: random, rate: 0.5}}
  vary:
    machine.off_chip.topology: [mesh, bus]
    machine.off_chip.latency: [1, 256]
    machine.pns_per_chip: [32, 16, 8, 4, 2, 1]
