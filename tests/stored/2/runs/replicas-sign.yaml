# Ends with checksum b73ad5cf419f01c5.
model: backprop
data: {source: arm, rows: 24}
presentations: 600
backprop: {hidden: [4], replicas: 2, accumulate: 4, gradient: sign}
machine: {pns: 4, pns_per_chip: 2}
