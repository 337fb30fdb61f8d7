# A map of 256x256 nodes on 1,024 chips of 16 PNs. Its nodes are placed on the living PNs, and its
# search shares the links of the inputs.
model: kohonen
presentations: 100000
data: {source: uniform, dims: 16, rows: 20}
kohonen: {map: [256, 256]}
machine:
  chips: 1024
  pns_per_chip: 16
  placement: tiles
  on_chip: {topology: mesh}
