# The default machine at the clock of the thesis's time. The papers' configs name it, so that any
# other preset can replace their clock.
machine:
  clock_mhz: 25       # assumed
