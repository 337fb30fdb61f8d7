# Up to 0.2.0, these were the defaults. A run that such a release stored keeps them.
# The energies of arithmetic are Horowitz's (ISSCC 2014), its areas Dally's, and the rest assumed.
machine:
  clock_mhz: 25
  compare_ns: 0.3
  logic_mw_per_mm2: 20
  on_chip: {pj_per_bit: 0.1}
  pj: {add: 0.1, multiply: 3.1, float_add: 0.9, float_multiply: 3.7, registers: 0.6}
  um2: {add: 137, multiply: 3495, float_add: 4184, float_multiply: 7700, control: 1000,
        register_bit: 4.5, crosspoint: 2}
