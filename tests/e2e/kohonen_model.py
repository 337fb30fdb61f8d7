"""A slow Kohonen map in NumPy that shares nothing with pnsim's: every node, every time."""
import math

import numpy as np


def value_at(schedule, t, presentations):
    if not isinstance(schedule, dict):
        return schedule
    return schedule["from"] + (schedule["to"] - schedule["from"]) * t / presentations


def grid_gaps(keys, winner):
    """[axes, nodes], in cells; a hexagonal map's odd rows lie half a cell further on."""
    sizes = np.array(keys["map"])[:, None]
    places = np.indices(keys["map"]).reshape(len(sizes), -1).astype(float)
    if keys["lattice"] == "hexagonal":
        places[1] += places[0] % 2 / 2
    gaps = abs(places - places[:, [winner]])
    return np.minimum(gaps, sizes - gaps) if keys["wrap"] else gaps


def grid_distances(keys, winner):
    gaps = grid_gaps(keys, winner)
    if keys["lattice"] == "rectangular":
        return norm(gaps.T, keys["grid_distance"])
    if keys["grid_distance"] == "euclidean":
        return np.sqrt(0.75 * gaps[0] ** 2 + gaps[1] ** 2)
    return gaps[0] + np.maximum(0, gaps[1] - gaps[0] / 2)


def norm(gaps, metric):
    return np.linalg.norm(gaps, {"euclidean": 2, "manhattan": 1, "chessboard": np.inf}[metric], 1)


def nearest(weights, x, metric):
    gaps = abs(weights - x)
    if metric == "chessboard":
        return int(np.argmin(gaps.max(1)))
    return int(np.argmin(np.cumsum(gaps * gaps if metric == "euclidean" else gaps, 1)[:, -1]))


def shift(values, places, rounding):
    places = np.minimum(places, 60)
    if rounding == "truncate":
        return np.sign(values) * (abs(values) >> places)
    return (values + ((1 << places) // 2 if rounding == "nearest" else 0)) >> places


def limits(number_format):
    """The least and greatest raw value, and the fraction bits."""
    whole, fraction = map(int, number_format[1:].split("."))
    top = 1 << whole + fraction
    return -top if number_format[0] == "Q" else 0, top - 1, fraction


def updated(weights, x, d, keys, at):
    if keys["rule"] == "shift":
        alpha, beta, stretch = (math.floor(at(name)) for name in ("alpha", "beta", "stretch"))
        places = np.where(d == 0, alpha, alpha + beta + np.ceil(d / stretch)).astype(int)
        rates, factors = 0.5 ** places, np.ones_like(places)
    else:
        rate, radius = at("rate"), at("radius")
        even = keys["rule"] == "bubble" or radius == 0
        rates = rate * ((d <= radius) if even else np.exp(-d * d / (2 * radius * radius)))
        places, factors = np.full(len(d), 16), np.floor(rates * 65536 + 0.5).astype(int)
    if keys["format"] == "float":
        return weights + rates.astype(np.float32)[:, None] * (x - weights)
    steps = shift(factors[:, None] * (x - weights), places[:, None], keys["rounding"])
    return np.clip(weights + steps, *limits(keys["format"])[:2])


def living_nodes(count, lost, have_died):
    return np.setdiff1d(np.arange(count), lost) if have_died else np.arange(count)


def train(keys, weights, rows, presentations, lost=(), lost_at=math.inf):
    """Gives the last weights and every winner. Weights and rows are raw, or float32."""
    weights, winners = weights.copy(), []
    for now in range(presentations + keys["delay"]):
        living = living_nodes(len(weights), lost, now >= lost_at)
        if now < presentations:
            winners.append(living[nearest(weights[living], rows[now % len(rows)], keys["metric"])])
        t = now - keys["delay"]
        if t >= 0:
            weights[living] = updated(weights, rows[t % len(rows)],
                                      grid_distances(keys, winners[t]), keys,
                                      lambda name: value_at(keys[name], t, presentations))[living]
    return weights, winners


def errors(keys, weights, rows):
    """The quantization and topographic error of real weights."""
    distances = np.linalg.norm(rows[:, None] - weights[None], axis=2)
    pairs = np.argsort(distances, axis=1, kind="stable")[:, :2]
    torn = [grid_gaps(keys, first)[:, second].max() > 1 for first, second in pairs]
    return distances.min(1).mean(), np.mean(torn)
