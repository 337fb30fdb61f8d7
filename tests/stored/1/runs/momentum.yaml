# Ends with checksum 7848dd7d15df0e11.
model: backprop
presentations: 3000
data: {source: arm, rows: 20}
backprop: {hidden: [4]}
machine: {preset: cnaps, pns: 4}
record: {trace_every: 50, snapshots: [0, 40, 2900]}
