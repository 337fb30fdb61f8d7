# A rack of 64 packages, each of 16 chiplets with 256 PNs.
# It is not a real product, and every figure is assumed.
machine:
  pns: 262144
  memory_bytes: 65536
  clock_mhz: 1000
  process_nm: 7
  levels:
    - name: chip
      size: 256
      topology: mesh
      latency: 1
      width: 64
    - name: package
      size: 16
      topology: mesh
      latency: 4
      width: 64
      pj_per_bit: 0.5
    - name: rack        # cables through switches, all of one length
      topology: fat-tree
      wires: ideal
      latency_ns: 100
      gb_per_s: 50
      pj_per_bit: 10
