# A package of 16 chiplets, as one might be built today.
# It is not a real product, and every figure is assumed.
machine:
  pns: 4096
  pns_per_chip: 256
  memory_bytes: 65536
  clock_mhz: 1000
  process_nm: 7
  on_chip:
    topology: mesh
    latency: 1
    width: 64
  off_chip:
    topology: mesh
    latency: 4
    width: 64
    pj_per_bit: 0.5
