# The task and the chips of docs/studies/splits.md. The data is Debian's dataset-fashion-mnist.
model: backprop
presentations: 131072
data:
  source: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
  label_file: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  validation: 0.03
  test: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
  test_label_file: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
backprop:
  hidden: [256]
  activation: sigmoid
  loss: squared
  init_range: 0.1
  stop: {accuracy: 0.8, every: 2048}
machine:  # every figure is assumed
  fused: false
  chips: 4
  pns_per_chip: 1
  lanes: 64
  clock_mhz: 1000
  cells: fast
  on_chip: {width: 512}
  off_chip: {topology: mesh}
