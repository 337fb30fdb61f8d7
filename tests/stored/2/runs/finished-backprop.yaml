# Ends with checksum a5b53ad9bd84c33c.
model: backprop
data: {source: characters}
presentations: 600
backprop: {hidden: [5]}
machine: {pns: 2}
