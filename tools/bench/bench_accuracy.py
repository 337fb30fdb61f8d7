"""Back propagation's defaults beside scikit-learn's MLP of the same shape, on held-out rows.

The defaults were chosen on other tables: scikit-learn's digits, wine and diabetes, its generators
friedman1, gaussian_quantiles and classification (twice), R's Vehicle, Glass, Vowel, Pima, Boston,
LetterRecognition and spam, and tests/inputs/rare.csv and deep-unbalanced.csv.
None of those may join this list.
"""
import io
import statistics
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from sklearn import datasets, metrics, model_selection, neural_network, preprocessing

from timing import output_of, print_table, run

SEEDS = 1, 2, 3
MOST_ROWS = 2000
MARGIN = 0.05
# The hidden layers, and `accumulate`.
SHAPES = ([30], 1), ([8, 8, 8], 16), ([64] * 5, 256), ([2048], 32)


def from_r(package: str, name: str, target: str, *dropped: str) -> Callable[[], pd.DataFrame]:
    script = (f'data({name}, package="{package}"); d <- na.omit({name}); y <- d[["{target}"]]; '
              f'd <- data.matrix(d[setdiff(names(d), c{(target, *dropped, "")})]); '
              'write.csv(data.frame(d, y=if (is.numeric(y)) y else paste0("c", as.integer(y))), '
              'row.names=FALSE)')
    return lambda: pd.read_csv(io.StringIO(output_of(["Rscript", "-e", script])))


def from_arrays(inputs: NDArray[Any], targets: NDArray[Any]) -> pd.DataFrame:
    frame = pd.DataFrame(inputs).add_prefix("x")
    return frame.assign(y=targets if targets.dtype.kind == "f" else [f"c{y}" for y in targets])


def rare_blobs() -> pd.DataFrame:
    """One class of 2%, among three that overlap it."""
    return from_arrays(*datasets.make_blobs([900, 700, 360, 40], 6, cluster_std=4, random_state=0))


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "iris": lambda: from_arrays(*datasets.load_iris(return_X_y=True)),
    "breast cancer": lambda: from_arrays(*datasets.load_breast_cancer(return_X_y=True)),
    "blobs, with a class of 2%": rare_blobs,
    "Sonar": from_r("mlbench", "Sonar", "Class"),
    "Ionosphere": from_r("mlbench", "Ionosphere", "Class"),
    "Satellite": from_r("mlbench", "Satellite", "classes"),
    "DNA": from_r("mlbench", "DNA", "Class"),
    "Soybean": from_r("mlbench", "Soybean", "Class"),
    "crabs": from_r("MASS", "crabs", "sp", "index"),
    "Ozone (R²)": from_r("mlbench", "Ozone", "V4"),
    "Servo (R²)": from_r("mlbench", "Servo", "Class"),
    "friedman3 (R²)": lambda: from_arrays(*datasets.make_friedman3(1500, noise=0.1,
                                                                   random_state=0)),
}


def peer_score(train: pd.DataFrame, test: pd.DataFrame, hidden: list[int], seed: int) -> float:
    """With its defaults, on standardized inputs and targets."""
    scaler = preprocessing.StandardScaler().fit(train.drop(columns="y"))
    seen, unseen = (scaler.transform(rows.drop(columns="y")).astype("f4") for rows in (train, test))
    if train.y.dtype == object:
        network = neural_network.MLPClassifier(hidden, random_state=seed).fit(seen, train.y)
        return float(metrics.balanced_accuracy_score(test.y, network.predict(unseen)))
    mean, deviation = train.y.mean(), train.y.std()
    network = neural_network.MLPRegressor(hidden, random_state=seed)
    network.fit(seen, ((train.y - mean) / deviation).astype("f4"))
    return float(metrics.r2_score(test.y, network.predict(unseen) * deviation + mean))


def own_score(folder: Path, has_classes: bool, hidden: list[int], group: int, seed: int) -> float:
    column: dict[str, object] = {"label": "y"} if has_classes else {"targets": ["y"]}
    summary = run({"model": "backprop", "seed": seed,
                   "backprop": {"hidden": hidden, "accumulate": group},
                   "data": {"source": folder / "train.csv", "test": folder / "test.csv",
                            **column}})
    return float(summary["metrics"]["test"]["balanced_accuracy" if has_classes else "r2"])


def scores(table: pd.DataFrame, folder: Path) -> list[tuple[float, float]]:
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    has_classes = table.y.dtype == object
    train, test = model_selection.train_test_split(table, test_size=0.3, random_state=0,
                                                   stratify=table.y if has_classes else None)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    return [(statistics.median(own_score(folder, has_classes, hidden, group, seed)
                               for seed in SEEDS),
             statistics.median(peer_score(train, test, hidden, seed) for seed in SEEDS))
            for hidden, group in SHAPES]


def main() -> None:
    warnings.simplefilter("ignore")  # that 200 epochs were too few
    with tempfile.TemporaryDirectory() as folder:
        found = {name: scores(load(), Path(folder)) for name, load in TABLES.items()}
    print_table("Balanced accuracy or R²: pnsim / scikit-learn",
                ["Table", *(f"{hidden}, {group}" for hidden, group in SHAPES)],
                [[name, *(f"{ours:.3f} / {theirs:.3f}" for ours, theirs in pairs)]
                 for name, pairs in found.items()])
    gaps = [ours - theirs for pairs in found.values() for ours, theirs in pairs]
    print(f"\n{sum(gap >= -MARGIN for gap in gaps)} of {len(gaps)} are at most {MARGIN} lower. "
          f"The differences run from {min(gaps):+.3f} to {max(gaps):+.3f}.")


if __name__ == "__main__":
    main()
