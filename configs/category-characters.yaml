# Thesis table 6.1, the column for 8 bits: 26 capitals in 11 fonts, until an epoch changes nothing.
# The other columns: --set category.format=float, and --set category.inputs=bipolar.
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
  pns: 64
