"""A batch map and short distances in plain Python integers, from the manual's arithmetic."""
import math

import numpy as np

from kohonen_model import grid_distances, limits, living_nodes, value_at


def shortened(distance, exact_bits, bits):
    if bits >= exact_bits:
        return distance
    fitting = [k for k in range(1, exact_bits) if (exact_bits - k + 2) * 2 ** (k - 1) <= 2 ** bits]
    if not fitting and distance < 2 ** (exact_bits + 1 - 2 ** bits):
        return 0
    lost = max(0, distance.bit_length() - max(fitting, default=1))
    return distance >> lost << lost


def distances(weights, x, metric):
    gaps = abs(weights - x)
    if metric == "chessboard":
        return gaps.max(1)
    return np.cumsum(gaps * gaps if metric == "euclidean" else gaps, 1)[:, -1]


def compared(keys, weights, x):
    """Each node's distance, as far as a search compares it."""
    exact, bits = distances(weights, x, keys["metric"]), keys["distance_bits"]
    if bits == "exact":
        return exact
    if keys["format"] == "float":
        return exact.view(np.int32) >> max(0, 31 - bits)
    low, high, _ = limits(keys["format"])
    largest = int(distances(np.full((1, len(x)), high), low, keys["metric"])[0])
    return [shortened(int(d), largest.bit_length(), bits) for d in exact]


def winner(keys, weights, x):
    return int(np.argmin(compared(keys, weights, x)))


def shares(keys, d, at):
    if keys["rule"] == "bubble":
        return (d <= at("radius")).astype(int)
    if keys["rule"] == "shift":
        real = 0.5 ** (math.floor(at("beta")) + np.ceil(d / math.floor(at("stretch"))))
    else:
        real = np.exp(-d * d / (2 * at("radius") ** 2)) if at("radius") else 0
    return np.floor(np.where(d == 0, 1, real) * 65536 + 0.5).astype(int)


def quotient(sums, total, rounding):
    if rounding == "truncate":
        return np.sign(sums) * (abs(sums) // total)
    return (2 * sums + total) // (2 * total) if rounding == "nearest" else sums // total


def train(keys, weights, rows, presentations, lost=(), lost_at=math.inf):
    """Gives the last weights and every winner. Weights and rows are raw, or float32."""
    weights, winners, is_float = weights.copy(), [], keys["format"] == "float"
    steps = 2.0 ** (np.frexp(abs(rows).max(0))[1] - 24)
    terms = np.floor(rows / steps + 0.5).astype(int) if is_float else rows
    firsts = range(0, max(presentations - keys["batch"], 0) + 1, keys["batch"])
    for first, end in zip(firsts, [*firsts[1:], presentations]):
        sums, totals = np.zeros(weights.shape, int), np.zeros(len(weights), int)
        for t in range(first, end):
            living = living_nodes(len(weights), lost, t >= lost_at)
            winners.append(living[winner(keys, weights[living], rows[t % len(rows)])])
            h = shares(keys, grid_distances(keys, winners[t]),
                       lambda name: value_at(keys[name], end - 1, presentations))
            sums, totals = sums + np.outer(h, terms[t % len(rows)]), totals + h
        for node in np.intersect1d(np.flatnonzero(totals), living):
            weights[node] = (sums[node] / totals[node] * steps if is_float else
                             quotient(sums[node], totals[node], keys["rounding"]))
    return weights, winners
