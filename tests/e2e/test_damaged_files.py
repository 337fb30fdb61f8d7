"""One flipped bit in a result is refused with one message, or changes nothing that is read."""
import collections
import os
import random
import re
import shutil
import subprocess

import h5py
import pytest

from harness import ENVIRONMENT, ROOT, Result, command, messages, pnsim
from interruptions import MODELS

FLIPS = int(os.environ.get("PNSIM_FLIPS", 12))


def flip(path, sound, offset, bit):
    path.write_bytes(sound[:offset] + bytes([sound[offset] ^ 1 << bit]) + sound[offset + 1:])


def old_file(folder):
    return shutil.copy(ROOT / "tests/stored/2/runs/finished.h5", folder / "old.h5")


def read(path, is_study, seconds):
    """How a command that reads the whole file ends, and what it has read."""
    copy = path.with_name("copy.h5")
    # With this, the C library fills new memory, so a use of it unset always crashes.
    environment = {**ENVIRONMENT, "MALLOC_PERTURB_": "85"}
    done = subprocess.run(command(*(["show", path, "--csv"] if is_study else ["shell", path])),
                          input=f"save --force {copy}\n", capture_output=True, text=True,
                          errors="replace", timeout=seconds, env=environment)
    return done, done.returncode == 0 and (done.stdout if is_study else Result(copy).contents())


def outcomes(path, offsets, seconds=60):
    """The offsets by what a flipped bit at each one leads to."""
    with h5py.File(path) as file:
        is_study = "runs" in file
    sound, dice = path.read_bytes(), random.Random(1)
    _, expected = read(path, is_study, seconds)
    assert expected
    found = collections.defaultdict(list)
    for offset in offsets:
        flip(path, sound, offset, dice.randrange(8))
        try:
            done, values = read(path, is_study, seconds)
        except subprocess.TimeoutExpired:
            found["hang"].append(offset)
            continue
        is_clear = (done.stderr.splitlines() == messages(done)[:1] and
                    re.search(f"{path.name} is .*(damaged|not a pnsim result)", done.stderr))
        found["crash" if done.returncode < 0 else
              "refused" if done.returncode == 2 and is_clear else
              "unclear" if done.returncode else
              "harmless" if values == expected else "wrong"].append(offset)
    path.write_bytes(sound)
    return found


@pytest.mark.parametrize("verb, model", [
    *(pytest.param("run", model, marks=[pytest.mark.slow] * (model != "kohonen"))
      for model in MODELS), ("sweep", "kohonen")])
def test_a_flipped_bit_anywhere(config_file, tmp_path, verb, model):
    path = tmp_path / "out.h5"
    pnsim(verb, config_file(MODELS[model]), "-o", path)
    found = outcomes(path, random.Random(model).sample(range(path.stat().st_size), FLIPS))
    print({outcome: len(offsets) for outcome, offsets in found.items()})
    assert found.pop("refused") and set(found) <= {"harmless"}


@pytest.mark.parametrize("is_old", [False, True])
def test_a_flipped_bit_in_a_large_group_or_header(train, tmp_path, is_old):
    path = old_file(tmp_path) if is_old else train(MODELS["kohonen"]).path
    names, headers = ([block.start() + 9 for block in re.finditer(signature, path.read_bytes())]
                      for signature in (b"FHDB", b"OCHK"))
    assert list(outcomes(path, names[:8] + headers[:2])) == ["refused"]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_flipped_bit_in_the_heap_of_texts_neither_misleads_nor_hangs(train, tmp_path, is_old):
    path = old_file(tmp_path) if is_old else train(MODELS["kohonen"]).path
    sound = path.read_bytes()
    letters = [sound.index(b"U0.16") + 4, sound.index(b"finished")]
    assert list(outcomes(path, letters)) == ["refused"]
    heap = sound.index(b"GCOL")
    at, end = heap + 16, heap + int.from_bytes(sound[heap + 8:heap + 16], "little")
    offsets = [heap + 8, heap + 9]
    # An object has an index, then a size. Free space has index 0, and a full heap has none.
    while at + 16 <= end and sound[at:at + 2] != b"\0\0":
        offsets += [at, at + 8, at + 9]
        at += 16 + (int.from_bytes(sound[at + 8:at + 16], "little") + 7) // 8 * 8
    assert set(outcomes(path, random.Random(1).sample(offsets, 15))) <= {"refused", "harmless"}


def test_the_address_of_a_chunk_has_a_checksum(train):
    path = train(MODELS["kohonen"]).path
    with h5py.File(path) as file:
        address = file["weights/map"].id.get_chunk_info(0).byte_offset
    sound = path.read_bytes()
    assert list(outcomes(path, [address + 9])) == ["refused"]
    # Zeros have a Fletcher checksum of zero, so they would pass for a chunk.
    zeros = re.search(bytes(300), sound).start()
    path.write_bytes(sound.replace(address.to_bytes(8, "little"), zeros.to_bytes(8, "little")))
    [message] = messages(pnsim("export", path, "-o", path.with_suffix(".csv"), status=2))
    assert "is damaged" in message


@pytest.mark.parametrize("snapshots", [0, 20_000], ids=["short", "long"])
def test_a_flipped_bit_in_a_text_is_noticed(train, tmp_path, snapshots):
    (tmp_path / "d.csv").write_text("width,height,kind\n1,2,quince\n3,5,medlar\n")
    path = train({"model": "backprop", "presentations": 9, "data": {"source": "d.csv"},
                  "record": {"snapshots": list(range(100, 100 + snapshots))}}).path
    sound = path.read_bytes()
    offsets = [sound.index(text) + 4 for text in (b"Q3.12", b"finished", b"medlar", b"height")]
    assert list(outcomes(path, offsets)) == ["refused"]
    flip(path, sound, sound.index(b"data units"), 1)  # which only the drawing code reads
    assert "is damaged" in pnsim("plot", path, "-o", tmp_path / "r.html", status=2).stderr
    for offset in offsets[2:]:  # h5py checks the datasets too
        flip(path, sound, offset, 1)
        with pytest.raises((OSError, KeyError, RuntimeError)):
            Result(path).contents()
