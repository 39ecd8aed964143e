"""Gradient-boosted trees over named features."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import xgboost
from thinc.api import to_numpy, torch2xp
from thinc.compat import has_cupy
from torch import Tensor


@cache
def _gpu_ready() -> bool:
    """The `cuda` extra brings both."""
    return has_cupy and xgboost.build_info()["USE_CUDA"]


class Trees:
    def __init__(self, booster: xgboost.Booster) -> None:
        self.booster, self.device = booster, "cpu"

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        names: Sequence[str],
        settings: Mapping[str, Any],
        seed: int,
    ) -> "Trees":
        """`settings` are XGBoost's, with `trees` for their number."""
        parameters = {
            "objective": "binary:logistic",
            "monotone_constraints": tuple(-name.endswith("_gap") for name in names),
            "seed": seed,
            **settings,
        }
        rounds, bins = parameters.pop("trees"), parameters.setdefault("max_bin", 64)
        data = xgboost.QuantileDMatrix(
            values, labels, weight=weights, feature_names=list(names), max_bin=bins
        )
        return cls(xgboost.train(parameters, data, rounds))

    def __call__(self, values: Tensor) -> np.ndarray:
        if not len(values):
            return np.zeros(0, np.float32)
        on_gpu = values.is_cuda and _gpu_ready()
        if self.device != (device := str(values.device) if on_gpu else "cpu"):
            self.booster.set_param({"device": device})
            self.device = device
        rows = torch2xp(values.contiguous()) if on_gpu else values.cpu().numpy()
        return to_numpy(self.booster.inplace_predict(rows, validate_features=False))

    def contributions(self, values: Tensor) -> dict[str, tuple[float, float]]:
        """For the first row: each feature's value and its SHAP value, then the `base`."""
        row, names = values[:1].float().cpu().numpy(), list(self.booster.feature_names or ())
        found = self.booster.predict(xgboost.DMatrix(row, feature_names=names), pred_contribs=True)
        return dict(zip([*names, "base"], zip([*row[0].tolist(), 1.0], found[0].tolist())))

    def importance(self) -> dict[str, float]:
        """The mean gain of each feature's splits."""
        gains: dict[str, Any] = self.booster.get_score(importance_type="gain")
        return gains

    def to_bytes(self) -> bytes:
        return bytes(self.booster.save_raw("ubj"))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trees":
        return cls(xgboost.Booster(model_file=bytearray(data)))
