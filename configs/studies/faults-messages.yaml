# The bus of 32 chips on which `sign` and `threshold` pay most, as it loses ever more weights.
# Each rule keeps its rate from propagation.yaml.
presentations: 60000
machine:
  pns: 32
  pns_per_chip: 1
  placement: spread
  off_chip: {topology: bus, latency: 1}
study:
  base: ../backprop-characters.yaml
  seeds: 20
  variants:
    exact: {backprop: {propagation: exact, rate: 1}}
    sign: {backprop: {propagation: sign, rate: 0.5}}
    threshold: {backprop: {propagation: threshold, rate: 1}}
  vary:
    faults.lost_messages: [0, 1%, 10%, 30%, 50%, 70%, 90%]
