# Chooses the rate for each size of group in the study of splits: the one that reaches the target in
# the fewest presentations, and the lower on a tie. Each rate rises from 0 over 200 groups.
# This seed is used for nothing else.
seed: 101
study:
  base: splits-base.yaml
  variants:
    1 at 1/8: {backprop: {accumulate: 1, rate: {from: 0, to: 0.125, over: 200}}}
    1 at 1/4: {backprop: {accumulate: 1, rate: {from: 0, to: 0.25, over: 200}}}
    1 at 1/2: {backprop: {accumulate: 1, rate: {from: 0, to: 0.5, over: 200}}}
    16 at 1/16: {backprop: {accumulate: 16, rate: {from: 0, to: 0.0625, over: 3200}}}
    16 at 1/8: {backprop: {accumulate: 16, rate: {from: 0, to: 0.125, over: 3200}}}
    16 at 1/4: {backprop: {accumulate: 16, rate: {from: 0, to: 0.25, over: 3200}}}
    64 at 1/32: {backprop: {accumulate: 64, rate: {from: 0, to: 0.03125, over: 12800}}}
    64 at 1/16: {backprop: {accumulate: 64, rate: {from: 0, to: 0.0625, over: 12800}}}
    64 at 1/8: {backprop: {accumulate: 64, rate: {from: 0, to: 0.125, over: 12800}}}
    256 at 1/128: {backprop: {accumulate: 256, rate: {from: 0, to: 0.0078125, over: 51200}}}
    256 at 1/64: {backprop: {accumulate: 256, rate: {from: 0, to: 0.015625, over: 51200}}}
    256 at 1/32: {backprop: {accumulate: 256, rate: {from: 0, to: 0.03125, over: 51200}}}
