presentations: 600
data: {source: characters}
kohonen: {map: [3, 3]}
backprop: {hidden: [5]}
machine: {preset: cnaps, pns: 32}
study:
  seeds: 4
  vary: {model: [kohonen, backprop, category]}
