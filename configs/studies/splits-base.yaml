# The task and the chips of docs/studies/splits.md. The data is Debian's dataset-fashion-mnist.
model: backprop
presentations: 245760
data:
  source: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
  label_file: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  validation: 0.03
  test: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
  test_label_file: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
backprop:
  hidden: [128]
  stop: {accuracy: 0.85, every: 4096}
machine:  # every figure is assumed
  chips: 4
  pns_per_chip: 1
  lanes: 64
  clock_mhz: 500
  cells: fast
  on_chip: {width: 512}
  off_chip: {topology: mesh}
