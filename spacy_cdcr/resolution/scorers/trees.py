"""Gradient-boosted trees over named features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xgboost
from torch import Tensor


class Trees:
    def __init__(self, booster: xgboost.Booster) -> None:
        self.booster = booster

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
        return self.booster.inplace_predict(values.cpu().numpy(), validate_features=False)

    def importance(self) -> dict[str, float]:
        """The mean gain of each feature's splits."""
        gains: dict[str, Any] = self.booster.get_score(importance_type="gain")
        return gains

    def to_bytes(self) -> bytes:
        return bytes(self.booster.save_raw("ubj"))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Trees":
        return cls(xgboost.Booster(model_file=bytearray(data)))
