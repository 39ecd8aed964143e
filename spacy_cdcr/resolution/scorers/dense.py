"""Classifiers that scikit-learn fits, kept as plain layers so that no pickle is needed."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy
from scipy.special import expit
from torch import Tensor


class Dense:
    """Standardised features with a flag for each unknown one, then layers up to the log odds."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self.arrays = arrays

    @classmethod
    def standardising(cls, values: np.ndarray) -> "Dense":
        known = np.ma.masked_invalid(_squashed(values))
        return cls(
            {"centre": known.mean(axis=0).filled(0), "spread": known.std(axis=0).filled(1) + 1e-3}
        )

    def inputs(self, values: np.ndarray) -> np.ndarray:
        scaled = (_squashed(values) - self.arrays["centre"]) / self.arrays["spread"]
        return np.hstack([np.nan_to_num(scaled), np.isnan(values)], dtype=np.float32)

    @classmethod
    def fit(
        cls,
        kind: str,
        values: np.ndarray,
        labels: np.ndarray,
        settings: Mapping[str, Any],
        seed: int,
    ) -> "Dense":
        """`settings` are scikit-learn's. The SVM's RBF kernel is approximated by random Fourier
        features with the setting `gamma`, and its probabilities come from Platt scaling."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.kernel_approximation import RBFSampler
        from sklearn.linear_model import LogisticRegression
        from sklearn.neural_network import MLPClassifier
        from sklearn.svm import LinearSVC

        model, options = cls.standardising(values), {**settings, "random_state": seed}
        inputs = model.inputs(values)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            if kind == "mlp":
                network = MLPClassifier(
                    **{"max_iter": 10, "batch_size": min(512, len(labels)), **options}
                ).fit(inputs, labels)
                layers = list(zip(network.coefs_, network.intercepts_))
            elif kind == "logistic":
                linear = LogisticRegression(**options).fit(inputs, labels)
                layers = [(linear.coef_.T, linear.intercept_)]
            else:
                kernel = RBFSampler(
                    gamma=options.pop("gamma", 0.01), n_components=200, random_state=seed
                ).fit(inputs)
                model.arrays.update(waves=kernel.random_weights_, phases=kernel.random_offset_)
                waves = model._waves(inputs)
                margin = LinearSVC(**{"tol": 0.01, **options}).fit(waves, labels)
                platt = LogisticRegression().fit(margin.decision_function(waves)[:, None], labels)
                slope = platt.coef_[0, 0]
                layers = [(slope * margin.coef_.T, slope * margin.intercept_ + platt.intercept_)]
        for number, (weights, bias) in enumerate(layers):
            model.arrays.update({f"weights{number}": weights, f"bias{number}": bias})
        return model

    def shift(self, log_odds: float) -> None:
        self.arrays[max(name for name in self.arrays if name.startswith("bias"))] += log_odds

    def _waves(self, inputs: np.ndarray) -> np.ndarray:
        return 0.1 * np.cos(inputs @ self.arrays["waves"] + self.arrays["phases"])

    def odds(self, values: np.ndarray) -> np.ndarray:
        states = self.inputs(values)
        states = self._waves(states) if "waves" in self.arrays else states
        for number in range(sum(name.startswith("bias") for name in self.arrays)):
            states = states.clip(0) if number else states
            states = states @ self.arrays[f"weights{number}"] + self.arrays[f"bias{number}"]
        return states[:, 0]

    def __call__(self, values: Tensor) -> np.ndarray:
        return expit(self.odds(values.cpu().numpy())).astype(np.float32)

    def importance(self) -> np.ndarray:
        """The size of each standardised feature's first weights."""
        first = self.arrays["weights0"]
        first = self.arrays["waves"] @ first if "waves" in self.arrays else first
        return np.linalg.norm(first, axis=1).reshape(2, -1).sum(axis=0)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({k: np.ascontiguousarray(v) for k, v in self.arrays.items()})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Dense":
        return cls(safetensors.numpy.load(data))


def _squashed(values: np.ndarray) -> np.ndarray:
    return np.sign(values) * np.log1p(np.abs(values))
