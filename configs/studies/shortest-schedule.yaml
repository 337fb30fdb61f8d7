# The shortest schedule with which a map reaches a target. Ask for it with:
#   pnsim show STUDY.h5 --best-over presentations --sort cycles
data: {source: square, rows: 1000, validation: 0.2}
kohonen:
  map: [8, 8]
  stop: {quantization_error: 0.055, topographic_error: 0.2, every: 100}
study:
  seeds: 3
  vary:
    presentations: [250, 500, 1000, 2000, 4000, 8000, 16000]
    machine.pns: [4, 64]
