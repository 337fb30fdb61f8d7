"""Back propagation with replicas, from the arithmetic of docs/backprop.md.

Fixed point is Q3.12 with 8-bit activations and deltas, no guard bits and exact propagation.
"""
import numpy as np

F, A, D = 12, 8, 8


def nearest(value, places):
    return (value + (1 << places - 1)) >> places


def saturated(value, bits):
    return np.clip(value, -(1 << bits - 1), (1 << bits - 1) - 1)


def row_sums(layers, inputs, targets, rate):
    """What one row adds to the sum of each weight."""
    values = [inputs]
    for weights in layers:
        values[-1] = np.append(values[-1], 2 ** A - 1)
        net = saturated(nearest(weights @ values[-1], F + 2), A + 2)
        output = np.floor(2 ** A / (1 + np.exp(-net / 2 ** (A - 2))) + 0.5)
        values.append(np.minimum(output, 2 ** A - 1).astype(np.int64))
    sums, error, places = [], targets - values[-1], 3 * A - D
    for number, weights in reversed(list(enumerate(layers))):
        output = values[number + 1][:len(weights)]
        delta = saturated(nearest(output * (2 ** A - output) * error, places), D)
        sums.insert(0, np.outer(nearest(round(rate * 2 ** 16) * delta, 8), values[number]))
        error, places = (delta @ weights)[:-1], 2 * A + F
    return sums


def sent(held, gradient, threshold, top_k):
    """What a replica sends of one layer's sums, which are integers or binary32."""
    sizes, count = abs(held), held.shape[1]
    is_float = held.dtype == np.float32
    if gradient == "sign":
        total = np.cumsum(sizes, axis=1)[:, -1:]
        mean = total / np.float32(count) if is_float else total // count
        return np.where(held < 0, -mean, mean)
    if gradient == "threshold":
        limit = np.float32(threshold) if is_float else round(threshold * 2 ** (D + 8 + A))
        return held * (sizes > limit)
    if gradient == "top-k":
        places = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
        return held * (places < (top_k or -(-count // 16)))
    return held.copy()


def train(layers, inputs, targets, presentations, *, replicas, accumulate, rate, momentum,
          gradient="exact", gradient_threshold=None, top_k=None, stripes=True):
    """Gives the weights, each replica's sums, the sent values other than 0, and the stripes."""
    layers = [weights.copy() for weights in layers]
    changes = [np.zeros_like(weights) for weights in layers]
    sums = [np.zeros((replicas, *weights.shape), np.int64) for weights in layers]
    remainders = [np.zeros_like(weights) for weights in layers]
    values = [0] * len(layers)
    for presentation in range(presentations):
        row = presentation % len(inputs)
        for held, terms in zip(sums, row_sums(layers, inputs[row], targets[row], rate)):
            held[presentation % replicas] += terms
        if (presentation + 1) % accumulate:
            continue
        for number, (weights, change, held) in enumerate(zip(layers, changes, sums)):
            messages = np.array([sent(own, gradient, gradient_threshold, top_k) for own in held])
            held -= messages
            values[number] += np.count_nonzero(messages)
            total = messages.sum(axis=0)
            if gradient == "sign" and stripes:
                remainders[number] += total
                total = sent(remainders[number], "sign", None, None)
                remainders[number] -= total
            echo = np.trunc(round(momentum * 2 ** 16) * change / 2 ** 16).astype(np.int64)
            change[:] = saturated(nearest(total, D + 8 + A - F) + echo, 16)
            weights[:] = saturated(weights + change, 16)
    return layers, sums, values, remainders
