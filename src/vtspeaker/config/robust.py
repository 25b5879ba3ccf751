"""The parts of the system `robust`, whose scores are added (docs/robust.md)."""

from typing import Any

ROBUST = "robust"
SHARED: dict[str, Any] = {
    "augmentation": {"copies": 2, "speeds": [0.8, 0.9, 1.1, 1.2]},
    "features": {"cepstra": 14},
    "lda": {"shrinkage": 0.3},
    "plda": {"shrinkage": 0.1},
    "calibration": {"side_information": True},
}
# A name: its base, and its own settings.
PARTS: dict[str, tuple[str, dict[str, Any]]] = {
    "mel": ("mvn", {}),
    "linear": ("mvn", {"features": {"spacing": "linear", "filters": 32, "high_hz": 3900}}),
    "svts": (
        "svts",
        {"vts": {"schedule": ["means", "covariances", "means"], "covariance_steps": 2}},
    ),
}
