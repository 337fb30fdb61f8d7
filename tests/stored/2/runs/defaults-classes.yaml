# Ends with checksum 458140ec83c6cf29.
model: backprop
data: {source: characters}
