# The machine of T. E. Baker, Implementation Limits for Artificial Neural Networks (1990),
# chapter 3. Energies are the defaults: the thesis gives none.
machine:
  pns: per-node       # chapter 3
  fused: false        # its tables count one operation per cycle
  clock_mhz: 25       # assumed: the thesis counts cycles only
  on_chip:            # assumed: the thesis names no links, but its tables imply one
                      # weight per cycle
    topology: bus
    latency: 0
    width: 16
    wires: ideal    # the thesis gives a bus no length and no load
  off_chip:           # assumed: the same bus, if pns_per_chip is set
    topology: bus
    latency: 0
    width: 16
    wires: ideal
