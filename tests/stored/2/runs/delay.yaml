# Ends with checksum ce13c03bb5caead8.
presentations: 400
data: {source: disc, rows: 40}
kohonen: {map: [4, 3], delay: 8}
machine: {pns: 4, pns_per_chip: 2}
