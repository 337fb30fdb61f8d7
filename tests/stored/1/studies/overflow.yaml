presentations: 18000
machine: {pns: 1000000, pns_per_chip: 1}
kohonen: {map: [10], winner: chain}
study:
  vary: {machine.off_chip.latency: [1, 1e9]}
