# Ends with checksum 890d6c4eac89edb1.
model: category
data: {source: characters}
machine: {pns: 4, pns_per_chip: 2}
record: {trace_every: 286}
