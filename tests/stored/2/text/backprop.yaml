# Ends with checksum 18f7f4617996c06e.
model: backprop
data: {source: arm, rows: 24}
presentations: 400
backprop: {hidden: [4], propagation: threshold, threshold: 0.02, accumulate: 4, epsilon: 0}
machine: {pns: 4, pns_per_chip: 2}
record: {trace_every: 100}
