# Ends with checksum 6433e1a449579273.
model: backprop
data: {source: arm, rows: 24}
backprop: {format: float}
