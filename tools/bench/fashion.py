"""Fashion-MNIST, where Debian's dataset-fashion-mnist puts it."""
import gzip
from pathlib import Path

import numpy as np

FOLDER = Path("/usr/share/datasets/fashion-mnist")
TRAINING_IMAGES = FOLDER / "train-images-idx3-ubyte.gz"
TRAINING_LABELS = FOLDER / "train-labels-idx1-ubyte.gz"
TEST_IMAGES = FOLDER / "t10k-images-idx3-ubyte.gz"


def write_small_images(source: Path, path: Path) -> Path:
    """Each 4x4 pixels become one, which leaves 49."""
    pixels = np.frombuffer(gzip.decompress(source.read_bytes()), np.uint8, offset=16)
    small = pixels.reshape(-1, 7, 4, 7, 4).sum(axis=(2, 4)).reshape(-1, 49) // 16
    np.savetxt(path, small, fmt="%d", delimiter=",")
    return path
