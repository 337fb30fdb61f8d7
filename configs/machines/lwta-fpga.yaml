# The Spartan 3 design of Valencia, Peña and Vanegas, A Scalable Digital Architecture of a Kohonen
# Neural Network. The topologies are left to the winner search, so that `kohonen.winner: central`
# gives the paper's other design. Energies are the defaults: the paper gives none.
machine:
  pns: per-node       # section 4.1
  pns_per_chip: 10    # section 5.2: ten neurons fill 70% of an xc3s200
  clock_mhz: 90.9     # section 5.2: an input every 11 ns
  unrolled: true      # section 5.2: an input takes one cycle
  on_chip:            # section 4.4: each signal has wires of its own, with no register on the way
    latency: 0
    width: unlimited
    wires: ideal    # the paper counts no delay for a value to ripple along the chain
  off_chip:           # assumed: the paper measured one chip only
    latency: 1
    width: 16
    wires: ideal
