"""What the tests of `pnsim price` and of machines share."""
import json

from harness import messages, pnsim, settings

CHARACTERS = {"source": "characters"}
MAP = {"presentations": 60, "data": {"source": "square", "rows": 50},
       "kohonen": {"map": [6, 8], "delay": 1}}
NETWORK = {"model": "backprop", "presentations": 40, "data": CHARACTERS,
           "backprop": {"hidden": [9, 7], "accumulate": 3}}
SIGN = {**NETWORK, "backprop": {"hidden": [9], "propagation": "sign", "init_range": 0.01}}
SUMS = {**NETWORK, "backprop": {"hidden": [9], "propagation": "partial-sum"}}
CATEGORY = {"model": "category", "presentations": 150, "data": CHARACTERS}
MODELS = {"map": MAP, "network": NETWORK, "sign": SIGN, "sums": SUMS, "category": CATEGORY}

THREE_LEVELS = {"pns": 24, "clock_mhz": 25, "levels": [
    {"name": "chip", "size": 4, "topology": "mesh", "latency": 1, "buffer": 2},
    {"name": "package", "size": 2, "topology": "crossbar", "width": 16, "buffer": 4},
    {"name": "board", "topology": "ring", "latency_ns": 200, "gb_per_s": 0.05}]}


def costs(summary):
    return {part: summary[part] for part in
            ("machine", "levels", "traffic", "bits_by_level", "cost")}


def price(path, keys=None, *options, **more):
    return json.loads(pnsim("price", path, *settings(keys), *options, "--json", **more).stdout)


def refused(*arguments):
    done = pnsim(*arguments, status=2)
    [message] = messages(done)
    assert done.stdout == ""
    return message
