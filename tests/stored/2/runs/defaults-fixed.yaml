# Ends with checksum 518ef00f1bc7e59d.
model: backprop
data: {source: arm, rows: 24}
