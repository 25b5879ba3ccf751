"""hyperion, SIDEKIT and llreval, which run in the environment of peers.yaml."""

import sys
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np
from timing import Work, main

# hyperion and SIDEKIT use aliases that NumPy has removed, and import more than these stages use.
vars(np).update(float=float, int=int, bool=bool, object=object, str=str)
sys.modules.update(
    dict.fromkeys(["librosa", "librosa.filters", "torch", "sidekit.nnet"], MagicMock())
)

_BATCH = 500  # frames


def _hyperion() -> Any:
    import hyperion

    hyperion.hyp_defs.set_float_cpu("float32")
    return hyperion.pdfs


def _mixture(speech: dict[str, Any]) -> Any:
    precisions = 1 / speech["covariances"].reshape(speech["means"].shape)
    weights, means, precisions = map(np.float32, (speech["weights"], speech["means"], precisions))
    return _hyperion().GMMDiagCov(
        num_comp=len(means), x_dim=60, pi=weights, mu=means, Lambda=precisions
    )


def ubm(folder: Path) -> Work:
    speech = dict(np.load(folder / "speech.npz"))
    _hyperion()

    def work() -> Any:
        mixture = _mixture(speech)
        mixture.Mstep(*mixture.Estep(speech["frames"], batch_size=_BATCH))
        return mixture.mu

    return work


def stats(folder: Path) -> Work:
    speech = dict(np.load(folder / "speech.npz"))
    mixture, segments = _mixture(speech), np.split(speech["frames"], speech["ends"][:-1])
    return lambda: [mixture.accum_suff_stats(f, batch_size=_BATCH)[1][:, :60] for f in segments]


def plda(folder: Path) -> Work:
    data, models = dict(np.load(folder / "synthetic.npz")), _hyperion()

    def work() -> Any:
        model = models.SPLDA(y_dim=data["training"].shape[1])
        model.fit(data["training"], data["speakers"], epochs=10)
        return model.llr_1vs1(data["enrolled"], data["tests"])[tuple(data["pairs"])]

    return work


def jfa(folder: Path) -> Work:
    import sidekit

    speech = dict(np.load(folder / "speech.npz"))
    count, size = len(speech["counts"]), len(speech["voices"])
    mean, variances = np.zeros(size), np.ones(size)  # the statistics are whitened already

    def work() -> Any:
        server = sidekit.StatServer()
        server.modelset = np.array([f"{k // 2:02}" for k in range(count)], object)
        server.segset = np.array([f"{k:02}" for k in range(count)], object)
        server.start = server.stop = np.full(count, None)
        server.stat0 = speech["counts"].astype(float)
        server.stat1 = speech["first"].reshape(count, -1).astype(float)
        voices, _ = server.estimate_between_class(
            1, speech["voices"].astype(float), mean, variances
        )
        factors, _, _ = server.sum_stat_per_model()[0].estimate_hidden(mean, variances, voices)
        server.stat1 -= np.repeat(server.stat0, 60, 1) * np.repeat(factors.stat1 @ voices.T, 2, 0)
        server.estimate_within_class(1, speech["channels"].astype(float), mean, variances)
        return voices

    return work


def metrics(folder: Path) -> Work:
    from llreval.pav_rocch import PAV, ROCCH

    data, weights = dict(np.load(folder / "synthetic.npz")), np.array([9.9, 999])
    labels = data["targets"].astype(int)

    def work() -> Any:
        hull = ROCCH(PAV(data["scores"], labels))
        return [hull.EER(), *hull.Bayes_error_rate(-np.log(weights)) * (1 + weights)]

    return work


if __name__ == "__main__":
    main({stage.__name__: stage for stage in (ubm, stats, plda, jfa, metrics)})
