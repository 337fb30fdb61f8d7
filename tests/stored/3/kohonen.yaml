# Ends with checksum d8e7110e0c698003.
model: kohonen
presentations: 400
data: {source: disc, rows: 40}
kohonen: {map: [8, 6], radius: {from: 2, to: 0}, shortlist: {block: 2, keep: 2}}
machine: {pns: 4, pns_per_chip: 2}
record: {trace_every: 100, snapshots: [0, 300]}
