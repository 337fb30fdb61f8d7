# Ends with checksum 456b5d9b4d415709.
model: backprop
data: {source: arm, rows: 24}
presentations: 600
backprop: {hidden: [4], replicas: 2, accumulate: 4, gradient: threshold}
machine: {pns: 4, pns_per_chip: 2}
