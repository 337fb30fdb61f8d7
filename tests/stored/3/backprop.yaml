# Ends with checksum 431219481fcf1bfa.
model: backprop
data: {source: arm, rows: 24}
presentations: 400
backprop: {hidden: [8], propagation: threshold, threshold: 0.02, accumulate: 4, epsilon: 0}
machine: {pns: 4, pns_per_chip: 2}
faults: {pns: [2], at: 100, lost_messages: 10%}
record: {trace_every: 100}
