# A replica of the network on each chip, with each group of 16, 64 or 256 that the replicas divide.
# Each size of group has the rate that splits-rates.yaml chooses for it.
backprop:
  gradient: exact
  propagation: partial-sum  # on one PN it sends nothing and needs no copies
study:
  base: splits-base.yaml
  seeds: 3
  variants:
    4 replicas by 16:
      backprop: {replicas: 4, accumulate: 16, rate: {from: 0, to: 0.125, over: 3200}}
      machine: {chips: 4}
    4 replicas by 64:
      backprop: {replicas: 4, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}
      machine: {chips: 4}
    4 replicas by 256:
      backprop: {replicas: 4, accumulate: 256, rate: {from: 0, to: 0.0078125, over: 51200}}
      machine: {chips: 4}
    16 replicas by 16:
      backprop: {replicas: 16, accumulate: 16, rate: {from: 0, to: 0.125, over: 3200}}
      machine: {chips: 16}
    16 replicas by 64:
      backprop: {replicas: 16, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}
      machine: {chips: 16}
    16 replicas by 256:
      backprop: {replicas: 16, accumulate: 256, rate: {from: 0, to: 0.0078125, over: 51200}}
      machine: {chips: 16}
    64 replicas by 64:
      backprop: {replicas: 64, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}
      machine: {chips: 64}
    64 replicas by 256:
      backprop: {replicas: 64, accumulate: 256, rate: {from: 0, to: 0.0078125, over: 51200}}
      machine: {chips: 64}
    256 replicas by 256:
      backprop: {replicas: 256, accumulate: 256, rate: {from: 0, to: 0.0078125, over: 51200}}
      machine: {chips: 256}
    4 replicas by 64 with threshold:
      backprop:
        {replicas: 4, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}, gradient: threshold}
      machine: {chips: 4}
    16 replicas by 64 with threshold:
      backprop:
        {replicas: 16, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}, gradient: threshold}
      machine: {chips: 16}
    64 replicas by 64 with threshold:
      backprop:
        {replicas: 64, accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}, gradient: threshold}
      machine: {chips: 64}
  vary:
    backprop.all_reduce: [ring, tree]
    machine.off_chip.latency: [4, 100]
    machine.off_chip.width: [64, 8]
    machine.off_chip.pj_per_bit: [0.5, 10]
