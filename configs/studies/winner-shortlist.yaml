# One large map, which tools/reproduce/shortlists.py trains with and without a shortlist, and
# spreads over more and more chips. That script also gives it small images in place of the square.
model: kohonen
presentations: 100000
data: {source: square, rows: 60000, validation: 10%}
kohonen: {map: [256, 256], init: pca, radius: {from: 12, to: 1}}
machine: {chips: 16, pns_per_chip: 16, placement: tiles}
study:
  seeds: 6
  vary:
    kohonen.shortlist.block: [8, 16]
    kohonen.shortlist.keep: [1, 4]
