# Ends with checksum 1d034235d15e1b82.
presentations: 400
data: {source: disc, rows: 40}
kohonen: {map: [4, 3], training: batch}
machine: {pns: 4, pns_per_chip: 2}
