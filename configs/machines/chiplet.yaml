# A package of 16 chiplets, as one might be built today.
# It is not a real product, and every figure is assumed.
# A PN's energies are the defaults, which are M. Horowitz's for 45 nm (ISSCC 2014).
machine:
  pns: 4096
  pns_per_chip: 256
  memory_bytes: 65536
  clock_mhz: 1000
  on_chip:
    topology: mesh
    latency: 1
    width: 64
    pj_per_bit: 0.1
  off_chip:
    topology: mesh
    latency: 4
    width: 64
    pj_per_bit: 0.5
