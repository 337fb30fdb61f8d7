# Ends with checksum f18861f45c5b719e.
presentations: 300
data: {source: disc, rows: 40}
kohonen: {map: [4, 3]}
machine: {pns: 2}
record: {trace_every: 100}
