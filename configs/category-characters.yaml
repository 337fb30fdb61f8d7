# The 8-bit column of the thesis's table 6.1. The network learns 26 capitals in 11 fonts, until an
# epoch changes nothing. For the other two columns, add --set category.format=float or
# --set category.inputs=bipolar.
model: category
data:
  source: characters
  scale: none
category:
  inputs: normalized
  format: U0.8
  adjust: threshold
  threshold: 0.7
machine:
  fused: false
  preset: slow
  pns: 64
