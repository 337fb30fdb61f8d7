# The three models learn the thesis's characters, with a PN for each node. A share of those PNs is
# lost before training or after it.
data: {source: characters, scale: none}
machine: {pns: per-node}
faults: {remap: false}
study:
  seeds: 30
  variants:
    backprop:
      model: backprop
      presentations: 20000
      backprop: {hidden: [30], activation: sigmoid, loss: squared, rate: 0.25, momentum: 0.5,
                 init_range: 0.3, epsilon: 0}
    category: {model: category, category: {format: U0.8, threshold: 0.7}}
    map: {model: kohonen, presentations: 20000, kohonen: {map: [16, 16]}}
  vary:
    faults.at: [0, end]
    faults.pns: [0, 5%, 10%, 20%, 40%]
