import numpy as np
import pytest
from scipy.fft import dct
from scipy.signal import lfilter
from small_models import babble, speech

from vtspeaker.features.analysis import analyse, delta
from vtspeaker.features.mfcc import mfcc
from vtspeaker.settings import Degradation, FeatureSettings
from vtspeaker.signal.level import active_power, speech_power, telephone_band
from vtspeaker.signal.mixing import degrade


def decibels(power):
    return 10 * np.log10(power)


def literal_p56(samples):
    """Method B with its ladder of thresholds, a sample at a time."""
    decay = np.exp(-1 / (8000 * 0.03))
    envelope = lfilter([1 - decay], [1, -decay], lfilter([1 - decay], [1, -decay], abs(samples)))
    thresholds, levels = 2.0 ** np.arange(-15, -4), []
    for threshold in thresholds:
        active, since = 0, 1600
        for value in envelope.tolist():
            since = 0 if value >= threshold else since + 1
            active += since <= 1600
        levels.append(decibels(samples @ samples / active))
    return np.interp(-15.9, 2 * decibels(thresholds) - levels, levels)


def test_the_active_level_matches_p56_and_ignores_pauses():
    samples = np.concatenate([speech(1), np.zeros(60_000), speech(2)]).astype(float)
    assert decibels(active_power(samples)) == pytest.approx(literal_p56(samples), abs=0.1)
    assert decibels(active_power(samples) / np.mean(samples**2)) > 2


@pytest.mark.parametrize("snr", [20, 8, -5])
def test_mixing_reaches_the_snr_in_the_telephone_band_without_clipping(snr):
    loud = speech(3) / np.abs(speech(3)).max()
    noise = degrade(loud, "a", Degradation(snr, "test"), [babble()], 0) - loud
    reached = decibels(speech_power(loud) / np.mean(telephone_band(noise) ** 2))
    assert reached == pytest.approx(snr, abs=0.05)


def test_noise_depends_on_the_segment_and_seed_alone():
    def mixed(segment, seed):
        return degrade(speech(3), segment, Degradation(8, "test"), [babble()], seed)

    np.testing.assert_array_equal(mixed("a", 0), mixed("a", 0))
    assert not np.allclose(mixed("a", 0), mixed("b", 0))
    assert not np.allclose(mixed("a", 0), mixed("a", 1))


def test_a_cut_has_the_length_and_holds_speech():
    samples = np.concatenate([np.zeros(200_000, np.float32), speech(3)])
    for seed in range(5):
        cut = degrade(samples, "a", Degradation(seconds=2), [], seed)
        assert len(cut) == 16_000
        assert cut.std() > 0.3 * speech(3).std()


def test_mfcc_matches_the_textbook():
    samples = speech(4) - speech(4).mean()
    emphasised = lfilter([1, -0.97], 1, samples.astype(float))
    frames = np.array([emphasised[k : k + 200] for k in range(0, len(samples) - 199, 80)])
    power = np.abs(np.fft.rfft(frames * np.hamming(200), 256)) ** 2

    def mel(hertz):
        return 2595 * np.log10(1 + hertz / 700)

    edges, bins = np.linspace(mel(20), mel(3700), 26), mel(np.arange(129) * 8000 / 256)
    filters = np.array([np.interp(bins, edges[k : k + 3], [0, 1, 0]) for k in range(24)])
    bands = power @ filters.T
    expected = dct(np.log(bands + 1e-8 * bands.mean()), norm="ortho")[:, :20]
    np.testing.assert_allclose(
        mfcc(samples, FeatureSettings(speech_threshold=0.4))[0][1:], expected[1:], atol=5e-3
    )


def test_a_ramp_has_a_constant_delta():
    np.testing.assert_allclose(delta(3.0 * np.arange(10)[:, None])[2:-2], 3)


@pytest.mark.parametrize("snr", [20, 8])
def test_speech_and_its_snr_are_found_in_noise(snr):
    samples = np.concatenate([np.zeros(24_000, np.float32), speech(5)])
    noisy = degrade(samples, "a", Degradation(snr, "test"), [babble()], 0)
    found = analyse(noisy, FeatureSettings(speech_threshold=0.4))
    assert found.speech[:280].mean() < 0.1
    assert found.speech[300:].mean() > 0.5
    assert found.quality[1] == pytest.approx(snr, abs=3)


def test_gain_changes_no_frame():
    quiet, loud = (
        analyse(gain * speech(6), FeatureSettings(speech_threshold=0.4)) for gain in (0.01, 100)
    )
    np.testing.assert_allclose(quiet.frames(), loud.frames(), atol=5e-3)
