# A replica of the network on each chip. `sign` learns too slowly with larger groups.
backprop:
  propagation: partial-sum  # on one PN it sends nothing and needs no copies
study:
  base: splits-base.yaml
  seeds: 6
  variants:
    4 replicas by 256:
      backprop: {replicas: 4, accumulate: 256, gradient: exact}
      machine: {chips: 4}
    16 replicas by 256:
      backprop: {replicas: 16, accumulate: 256, gradient: exact}
      machine: {chips: 16}
    64 replicas by 256:
      backprop: {replicas: 64, accumulate: 256, gradient: exact}
      machine: {chips: 64}
    256 replicas by 256:
      backprop: {replicas: 256, accumulate: 256, gradient: exact}
      machine: {chips: 256}
    4 replicas by 1024:
      backprop: {replicas: 4, accumulate: 1024, gradient: exact}
      machine: {chips: 4}
    16 replicas by 1024:
      backprop: {replicas: 16, accumulate: 1024, gradient: exact}
      machine: {chips: 16}
    64 replicas by 1024:
      backprop: {replicas: 64, accumulate: 1024, gradient: exact}
      machine: {chips: 64}
    256 replicas by 1024:
      backprop: {replicas: 256, accumulate: 1024, gradient: exact}
      machine: {chips: 256}
    4 replicas by 64 with sign:
      backprop: {replicas: 4, accumulate: 64, gradient: sign}
      machine: {chips: 4}
    16 replicas by 64 with sign:
      backprop: {replicas: 16, accumulate: 64, gradient: sign}
      machine: {chips: 16}
  vary:
    backprop.all_reduce: [ring, tree, halving]
    machine.off_chip.latency: [4, 100]
    machine.off_chip.width: [64, 8]
    machine.off_chip.pj_per_bit: [0.5, 10]
    machine.cells: [fast, auto]  # `auto` shows how much of a lead is the leakage of fast cells
