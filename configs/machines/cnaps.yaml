# Adaptive Solutions' CNAPS, after the abstract of H. McCartor, Back Propagation Implementation on
# the Adaptive Solutions CNAPS Neurocomputer Chip (NIPS 1990). Energies are the defaults, for a
# far later process.
machine:
  pns: 512            # McCartor: the published speeds are for eight chips
  pns_per_chip: 64    # McCartor
  memory_bytes: 4096  # McCartor
  fused: false        # McCartor: a PN has one multiplier and one adder
  clock_mhz: 25       # McCartor
  placement: consecutive  # assumed
  on_chip:            # assumed: one byte-wide broadcast bus
    topology: bus
    latency: 0
    width: 8
  off_chip:           # assumed: the same bus continues to the other chips
    topology: bus
    latency: 0
    width: 8
