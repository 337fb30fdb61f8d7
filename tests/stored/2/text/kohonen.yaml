# Ends with checksum 433b6c941cd52586.
model: kohonen
presentations: 400
data: {source: disc, rows: 40}
kohonen: {map: [4, 3], radius: {from: 2, to: 0}}
machine: {pns: 4, pns_per_chip: 2}
record: {trace_every: 100, snapshots: [0, 300]}
