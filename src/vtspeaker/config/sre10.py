"""The systems of Scheffer et al. (2011), as settings (docs/sre10.md)."""

from typing import Any

_CEPSTRAL: dict[str, Any] = {
    "features": {"cepstra": 20, "filters": 24, "low_hz": 300, "high_hz": 3300},
    "ubm": {"by_sex": False},
}
_BY_SEX: dict[str, Any] = {"ubm": {"by_sex": True}, "jfa": {"diagonal": 0}}
_FOCUSED: dict[str, Any] = _BY_SEX | {"jfa.cohort": "matched"}
_BAYES = {"calibration": {"prior": 0.09}}  # oldDCF's effective prior

# A JFA system, and the module of `systems` that makes its frames.
FRAMES_OF = {"cep": "cep", "foc": "cep", "plp": "plp", "nasals": "nasals", "pros": "pros"}
SUBSYSTEMS: dict[str, dict[str, Any]] = {
    "cep": _CEPSTRAL,
    "plp": _FOCUSED,
    "foc": _CEPSTRAL | _FOCUSED,
    "mllr": {},
    "ngram": {"svm": {"nuisance": 0}},
    "nasals": _CEPSTRAL,
    "pros": _BY_SEX,
}
FUSIONS: dict[str, dict[str, Any]] = {
    "fusion": _BAYES,
    "sri1": _BAYES,
    "sri2": _BAYES | {"fusion": {"side_information": True, "combinations": 4}},
}
FUSED_BY = {"sri1": [name for name in SUBSYSTEMS if name != "nasals"], "sri2": list(SUBSYSTEMS)}
