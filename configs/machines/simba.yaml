# NVIDIA's Simba package at its measured operating point, after Y. S. Shao and others, Simba: Scaling
# Deep-Learning Inference with Multi-Chip-Module-Based Architecture (MICRO 2019), and B. Zimmer and
# others (IEEE JSSC 55(4), 2020). The figures are taken from works that cite these two.
# The lanes and buffers agree with configs/mapper/simba-chip.cfg of NVIDIA's Timeloop.
# Simba only runs inference. This preset trains on its processing elements (PEs) and links.
# Other figures are the defaults.
machine:
  pns: 576              # Shao, table 2: 36 chiplets of 16 PEs
  lanes: 64             # Shao, table 2: 8 vector MACs, each 8 wide
  memory_bytes: 48128   # Shao, table 2: buffers of 32 KiB for weights, 8 for inputs and 3 for
                        # sums of 24 bits, and a sixteenth of a chiplet's global buffer of 64 KiB
  clock_mhz: 1030       # Shao, section 4.1
  volts: 0.72           # Shao, section 4.1
  process_nm: 16        # Shao, table 2
  levels:
    - name: chip
      size: 16
      topology: mesh    # assumed 4 by 4: the real mesh has four more stops, which hold no PE
      latency_ns: 10    # Shao, table 2
      gb_per_s: 8.75    # Zimmer, section II-C: 70 Gb/s per link at 0.72 V
    - name: package
      topology: mesh    # Shao, table 2: 6 by 6
      latency_ns: 20    # Shao, table 2
      gb_per_s: 5.5     # Shao, section 4.1: four lanes at 11 Gb/s
      pj_per_bit: 0.82  # Zimmer: the lowest of the measured 0.82 to 1.75
