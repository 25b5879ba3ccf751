"""Syllables, N-grams, prosody, CTM files and forced alignment."""

import shutil
import subprocess

import numpy as np
import pytest
from numpy.polynomial.legendre import legval
from rapidfuzz.distance import Levenshtein

from vtspeaker.corpus.ctm import read_ctm
from vtspeaker.errors import InputError
from vtspeaker.features import prosody
from vtspeaker.features.segmentation import segment
from vtspeaker.settings import FeatureSettings, FrameSettings, SegmentationSettings
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.synthesis import synthesise
from vtspeaker.systems.frames import Recording, frames_named
from vtspeaker.words.aligner import Aligner
from vtspeaker.words.ngrams import most_frequent, relative_frequencies
from vtspeaker.words.phones import syllable_spans, syllables
from vtspeaker.words.timed import Timed, spoken_words


def timed(phones):
    """Ten frames each; a comma is a pause."""
    entries = enumerate(phones.replace(" . ", " ").split())
    return Timed.of([(phone, 10 * k, 10 * k + 10) for k, phone in entries if phone != ","])


@pytest.mark.parametrize(
    "expected",
    [
        "EH K . S T R AH",  # extra
        "AE . N AE . P AH L",  # an apple: across words
        "S IH NG . ER",  # no syllable begins with NG
        "AE T . L AH S",
        "K EY . AA S",
    ],
)
def test_syllables_take_the_longest_onset(expected):
    phones = timed(expected)
    assert " . ".join(" ".join(phones.labels[a:b]) for a, b in syllables(phones)) == expected


def test_pauses_part_syllables_and_nasal_ones_are_chosen():
    phones = timed("AE N , AE P AH L , SH , M IY TH IH NG")
    assert syllable_spans(phones).tolist() == [[0, 20], [30, 40], [40, 70], [100, 120], [120, 150]]
    assert syllable_spans(phones, ("N", "NG")).tolist() == [[0, 20], [120, 150]]
    assert syllable_spans(Timed.of([])).shape == (0, 2)


def test_nasals_keeps_the_frames_of_cep_that_lie_in_nasal_syllables():
    recording = Recording(
        synthesise("a", "f", "1", 2, 0), np.arange(198) >= 5, timed("AE N , M IY")
    )
    settings = FrameSettings("cep", FeatureSettings())
    (everything,), (chosen,) = (
        frames_named(name)(settings, {}).streams(recording) for name in ("cep", "nasals")
    )
    np.testing.assert_allclose(everything.std(axis=0), np.ones(60), atol=1e-4)
    np.testing.assert_array_equal(chosen, everything[:15])


def test_ngrams():
    words = spoken_words("You know, [noise] you KNOW it’s <unk>")
    assert words == ["you", "know", "you", "know", "it's"]
    chosen = most_frequent([words, ["know", "you"]], 3)
    assert chosen == ["know you", "you know", "know it's"]
    found = relative_frequencies(words, {ngram: k for k, ngram in enumerate(chosen)})
    np.testing.assert_allclose(found, np.array([1, 2, 1]) / 7)


def test_pitch_and_voicing_of_a_glide():
    hertz = np.linspace(100, 220, 16000)
    phase = 2 * np.pi * np.cumsum(hertz) / 8000
    voice = sum(np.sin(k * phase) / k for k in range(1, 12))
    samples = np.append(voice, np.random.default_rng(0).normal(size=8000))
    signals, voiced = prosody.contours(samples, np.ones(298, bool))
    assert voiced[3:195].all() and not voiced[205:].any()
    found = np.exp(signals[5:195, 0]) * np.sqrt(60 * 400)
    np.testing.assert_allclose(found, hertz[100::80][5:195], rtol=0.02)


def test_regions_give_their_legendre_coefficients_and_sequences():
    known = np.random.default_rng(1).normal(size=(3, 2, 6))
    regions, signals = np.array([[0, 10], [10, 40], [60, 72], [72, 75]]), np.zeros((80, 2))
    for (start, end), own in zip(regions, known, strict=False):
        signals[start:end] = legval(np.linspace(-1, 1, end - start), own.T).T
    single, ff, pf, fp = prosody.sequences(signals, regions)
    expected = np.column_stack([known.reshape(3, 12), np.log([10, 30, 12])])
    np.testing.assert_allclose(single, expected, atol=1e-9)
    np.testing.assert_allclose(ff, [expected[:2].ravel()], atol=1e-9)
    np.testing.assert_allclose(pf, [[np.log(20), *expected[2]]], atol=1e-9)
    np.testing.assert_allclose(fp, [[*expected[1], np.log(20)]], atol=1e-9)


def test_valley_and_uniform_regions():
    voiced = np.arange(100) % 70 < 60
    energy = np.abs(np.arange(100.0) - 25)
    assert prosody.valley_regions(energy, voiced).tolist() == [[0, 25], [25, 60], [70, 100]]
    assert prosody.uniform_regions(voiced).tolist() == [[0, 30], [15, 45], [30, 60], [70, 100]]


CLEAN = "a 1 0.5 0.25 Yes\na 1 1.25 0.5 [noise]\nb 2 0 1.5 no\n"


@pytest.mark.parametrize(
    "text",
    [
        ";; a comment\nb B 0.00 1.50 NO 0.9\n\na A 1.25 .5 <unk>\na A 0.5 0.25 yes, 1\n",
        "\ufeffWords of the interview\r\nfile;channel;start;duration;word\r\n;;;;\r\n"
        + CLEAN.replace(" ", ";").replace(".", ",").replace("\n", "\r\n"),
        CLEAN.replace(" ", ","),
        CLEAN.replace(" ", "\t") * 2,
    ],
)
def test_ctm_files_as_people_save_them(tmp_path, text):
    (tmp_path / "clean").write_text(CLEAN)
    (tmp_path / "saved").write_text(text)
    clean = read_ctm([tmp_path / "clean"], spoken_words)
    assert clean["a"][1] == [(0.5, 0.75, ("yes",)), (1.25, 1.75, ())]
    assert read_ctm([tmp_path / "saved"], spoken_words) == clean


@pytest.mark.parametrize("line", ["a 1 0.5 yes", "a 1 soon 0.5 yes", "a 1 2 -1 yes", "a Z 2 1 yes"])
@pytest.mark.parametrize("number", [1, 4])
def test_a_bad_ctm_line_is_named(tmp_path, line, number):
    (tmp_path / "bad").write_text(f"{line}\n{CLEAN}" if number == 1 else CLEAN + line)
    with pytest.raises(InputError, match=f"bad, line {number}: "):
        read_ctm([tmp_path / "bad"], spoken_words)


def test_alignment_gives_the_dictionarys_phones_within_the_words_stretch():
    samples, aligner = synthesise("a", "m", "1", 4, 0), Aligner()
    words = Timed.of([(word, 100, 300) for word in ("seeing", "xqzv", "now")])
    phones = aligner.phones(samples, words)
    assert phones.labels.tolist() == ["S", "IY", "IH", "NG", "N", "AW"]
    assert (np.diff([100, *phones.spans.ravel(), 300]) >= 0).all()
    assert (np.diff(aligner.word_middles(samples, words.labels.tolist())) > 0).all()
    assert not len(aligner.phones(samples, Timed.of([("seeing", 0, 4)])).labels)


def test_the_recogniser_hears_spoken_words_where_they_are(tmp_path):
    pytest.importorskip("torch", reason="needs the extra recognition")
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    from vtspeaker.words.whisper import Recogniser, converted

    text = "the weather is cold today and there are 20 people in the garden"
    subprocess.run(
        ["espeak-ng", "-v", "en-us", "-s", "140", "-w", tmp_path / "a.wav", text], check=True
    )
    talk = read_audio(tmp_path / "a.wav", None)
    samples = np.concatenate([np.zeros(32000, "f"), talk, np.zeros(32000, "f"), talk])
    speech, _ = segment(samples, SegmentationSettings())
    words = Recogniser(converted("openai/whisper-tiny.en"), 2).words(samples, speech)
    assert Levenshtein.distance(words.labels.tolist(), 2 * text.split()) <= 4
    assert not any(word.isdecimal() for word in words.labels.tolist())
    assert 370 < words.spans[0, 0] < 410 and words.spans[-1, 0] > 770 + len(talk) / 80
