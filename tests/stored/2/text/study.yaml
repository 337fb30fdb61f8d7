model: backprop
presentations: 8
data: {source: rows.csv, targets: [t]}
machine: {pns: 1}
