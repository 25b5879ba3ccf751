"""Files as released versions wrote them, spelt out so that no change to the package moves them."""

import numpy as np
import pytest
import soundfile

import vtspeaker

HEADER_1 = """{"system": "a", "backend": "clean", "trained_on": "made-up arrays",
"front_ends": [{"base": "%s", "vts": %s, "posterior_scale": 1.0, "features": {"cepstra": 2,
  "filters": 8, "low_hz": 20.0, "high_hz": 3700.0, "speech_threshold": 0.4, "spacing": "mel"}}],
"calibration": {"weights": [2.0, -1.0], "bounds": [-9.0, 9.0], "data": "none",
  "speech_seconds": [0.5, 9.0], "snr": [0.0, 60.0], "enrolment_sizes": [1, 1]}}"""
VTS_1 = '{"phase_factor": 1.0, "schedule": ["means", "covariances"], "covariance_steps": 10}'
RELEASED_1 = {  # an i-vector, and a ratio; the VTS i-vector is that of the literal equations
    "mvn": [-0.2986, 0.0775, 0.1209, 0.5392],
    "vts": [-0.2213, 0.0565, 0.1517, 0.5370],
    "svts": [-0.1265, 0.0846, 0.1184, 0.5376],
}


def waves(*shape):
    return np.sin(np.arange(1, 1 + np.prod(shape)) ** 2).reshape(shape).astype(np.float32)


@pytest.mark.parametrize("base", RELEASED_1)
def test_format_1_opens_and_keeps_its_meaning(tmp_path, base):
    blocks = np.tile(np.eye(2, dtype=np.float32), (4, 3, 1, 1))
    arrays = {
        "weights": np.full(4, 0.25),
        "means": waves(4, 6),
        "covariances": blocks,
        "matrix": waves(4, 6, 3),
        "basis": blocks if base == "vts" else np.empty(0),
        "centre": np.zeros(3),
        "projection": waves(3, 2),
        "mean": np.zeros(2),
        "between": np.eye(2),
        "within": np.eye(2) / 2,
    }
    header = HEADER_1 % (base, "null" if base == "mvn" else VTS_1)
    own = {f"0.all.{name}": array for name, array in arrays.items()}
    np.savez(tmp_path / "a.npz", format_version=1, header=header, training_audio=["x"], **own)
    for name, rate in (("a", 900), ("b", 1500)):
        swell = 1.1 + np.sin(np.arange(24_000) / rate)
        soundfile.write(tmp_path / f"{name}.wav", 0.2 * swell * waves(24_000), 8000)
    recogniser, files = vtspeaker.Recogniser(tmp_path / "a.npz"), sorted(tmp_path.glob("*.wav"))
    found = [*recogniser.extract(files)[0], recogniser.verify(*files).log10_lr]
    assert found == pytest.approx(RELEASED_1[base], abs=0.003)
