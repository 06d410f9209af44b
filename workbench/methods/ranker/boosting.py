"""Grow trees with LightGBM. Nothing else in the workbench needs it."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.errors import MissingError, WorkbenchError
from workbench.methods.ranker.features import DECREASING, INCREASING
from workbench.methods.ranker.forest import MAX_LEAVES, Forest, Level

SETTINGS: dict[str, Any] = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 30,
    "num_iterations": 300,
    "learning_rate": 0.06,
    "num_leaves": MAX_LEAVES,
    "max_depth": 8,
    "min_data_in_leaf": 20,
    "lambda_l2": 10,
    "feature_fraction": 0.25,
    "max_bin": 31,
    "bin_construct_sample_cnt": 50_000,
    "use_missing": False,
    "metric": "none",
    "verbosity": -1,
    # With these, the same data always give the same trees.
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
}
_DECIMALS = 5


def load_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except ModuleNotFoundError as error:
        raise MissingError(
            "Training a ranker needs LightGBM. Where it has no wheel, it needs a C++ compiler. "
            "All other methods work without it, and so does -m ranker:model=shipped.",
            "pip install lightgbm",
        ) from error
    except (ImportError, OSError) as error:
        raise WorkbenchError(
            f"Training a ranker needs LightGBM, which cannot be loaded: {error}\n"
            "It needs OpenMP: on a Mac run `brew install libomp`, on Debian or Ubuntu "
            "`apt install libgomp1`. All other methods work without it, and so does "
            "-m ranker:model=shipped."
        ) from error
    return lightgbm


def boost(
    values: Floats, names: Sequence[str], labels: Bools, weights: Floats, sizes: Ints, seed: int
) -> Any:
    """Train a Booster. `values` has a row for each candidate; `sizes` counts them by document."""
    lightgbm = load_lightgbm()
    data = lightgbm.Dataset(values, labels, weight=weights, group=sizes)
    signs = [(name in INCREASING) - (name in DECREASING) for name in names]
    return lightgbm.train(SETTINGS | {"seed": seed % 2**31, "monotone_constraints": signs}, data)


def as_forest(booster: Any) -> Forest:
    """The booster's trees as a Forest, whose scores differ from its own by a constant."""
    trees = booster.dump_model()["tree_info"]
    nodes = [tree["tree_structure"] for tree in trees if tree["num_leaves"] > 1]
    levels = []
    while parents := [place for place, node in enumerate(nodes) if "threshold" in node]:
        splits = [nodes[place] for place in parents]
        nodes = [split[side] for side in ("left_child", "right_child") for split in splits]
        gains = [
            _value(node) - _value(split) for node, split in zip(nodes, splits * 2, strict=True)
        ]
        exact = np.array([split["threshold"] for split in splits])
        rounded = exact.astype(np.float32)
        # Features have 32 bits, so rounding a threshold down changes no comparison.
        thresholds = np.where(rounded > exact, np.nextafter(rounded, np.float32("-inf")), rounded)
        features = np.array([split["split_feature"] for split in splits])
        levels.append(Level(np.array(parents), features, thresholds, np.round(gains, _DECIMALS)))
    return Forest(tuple(levels))


def _value(node: dict[str, Any]) -> float:
    return float(node["internal_value" if "threshold" in node else "leaf_value"])
