"""Augmentation, side information, and the fused system from the workflow to `verify`."""

import math
from pathlib import Path

import numpy as np
import pytest
from experiments import SMALL, Project, manifest, problems, rows_of, write_table
from small_models import babble, speech

import vtspeaker
from vtspeaker.arrays import seeded
from vtspeaker.backend import calibration
from vtspeaker.backend.side_information import calibration_inputs
from vtspeaker.config.design import design
from vtspeaker.config.robust import PARTS
from vtspeaker.evaluation.metrics import measure
from vtspeaker.pipeline.versions import training_versions
from vtspeaker.settings import Copy
from vtspeaker.signal.augmentation import augment

FEW_COPIES = {"augmentation": {"copies": 1, "speeds": [1.1]}}
CONFIG = SMALL | {
    "systems": [
        {"name": "robust", "base": "robust", "overrides": FEW_COPIES},
        {"name": "mel", "base": "robust", "parts": ["mel"], "overrides": FEW_COPIES},
    ],
    "comparisons": [["robust", "mel"]],
}


@pytest.fixture(scope="module")
def fused(corpus, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("robust"))
    project.run(CONFIG | manifest(corpus))
    return project


@pytest.mark.parametrize("speed", [0.8, 1.0, 1.2])
def test_a_copy_moves_every_frequency_by_its_speed(speed):
    tone = np.sin(2 * np.pi * 1000 * np.arange(32_000) / 8000).astype(np.float32)
    for seed in range(5):
        copy = augment(tone, Copy(speed, 1, 0.5), [babble()], seeded(seed))
        assert len(copy) == pytest.approx(len(tone) / speed, abs=1)
        peak = np.abs(np.fft.rfft(copy)).argmax() * 8000 / len(copy)
        assert peak == pytest.approx(1000 * speed, abs=1)


def test_copies_are_seeded_and_need_no_recorded_noise():
    first, again, other = (augment(speech(1), Copy(1, 1, 1), [], seeded(k)) for k in (0, 0, 1))
    np.testing.assert_array_equal(first, again)
    assert np.isfinite(other).all()
    assert not np.allclose(first[:8000], other[:8000])


def test_copies_hear_only_the_training_noise():
    own = design({"systems": ["robust"]})
    versions = training_versions(own, own.systems[0].settings, "multistyle")
    assert {version.split for version in versions} == {"train"}
    assert {version.degradation.pool for version in versions[1:]} == {"train"}


def test_side_information_calibrates_what_one_slope_cannot():
    random, count = seeded(0), 60_000
    targets, snr = random.random(count) < 0.3, random.choice([0.0, 30.0], count)
    separation = np.where(snr > 0, 4.0, 1.5)
    truth = separation * random.normal(size=count) + (targets - 0.5) * separation**2
    scores = truth / separation + np.where(snr > 0, 0, 3)
    side = np.column_stack([random.uniform(5, 30, count), snr])
    costs = []
    for sides in (None, (side, side)):
        inputs = calibration_inputs(scores, sides)[None]
        llrs = calibration.apply(calibration.fit(inputs, targets, 0.5), inputs)[0]
        costs.append(measure(llrs, targets, llrs)["cllr"])
    best = measure(truth, targets, truth)["cllr"]
    assert costs[0] > best + 0.2
    assert costs[1] == pytest.approx(best, abs=0.005)


def test_a_quality_beyond_the_calibration_data_counts_as_its_edge():
    own = calibration.Calibration([1.0] * 8, (-9, 9), "", (10, 30), (5, 40), (1, 1))
    edge, beyond = np.array([[10.0, 5]]), np.array([[1.0, -10]])
    assert own.ratios(np.ones(1), (beyond, beyond)) == own.ratios(np.ones(1), (edge, edge))


def test_fusion_beats_chance_and_is_compared_with_its_part(fused):
    rows = fused.metrics()
    assert {(row["system"], row["backend"]) for row in rows} == {
        ("robust", "multistyle"),
        ("mel", "multistyle"),
    }
    assert all(float(row["eer"]) < 0.35 for row in rows)
    ratio = float(rows[1]["eer"]) / float(rows[3]["eer"])
    assert f"| 10 dB | {ratio:.2f} (" in (fused.results() / "comparisons.md").read_text()


def test_the_saved_system_gives_the_workflows_scores_and_ratios(fused, corpus, project):
    model = fused.results() / "models/robust.multistyle.npz"
    rows = rows_of(corpus, "eval")
    project.run(
        {"model": str(model), "noise": {"snrs": []}} | manifest(write_table(Path("a.tsv"), rows))
    )
    assert project.metrics()[0]["eer"] == fused.metrics()[0]["eer"]
    recogniser, paths = vtspeaker.Recogniser(model), {row["id"]: row["path"] for row in rows}
    assert recogniser.extract([rows[0]["path"]]).shape == (1, 12 * len(PARTS))
    line = (fused.results() / "scores/robust.multistyle.clean.raw").read_text().splitlines()[0]
    enrol, test, score = line.split()
    verdict = recogniser.verify(paths[enrol], paths[test])
    sides = [np.array([[own.speech_seconds, own.snr]]) for own in verdict.recordings]
    expected = recogniser.header.calibration.ratios(np.array([float(score)]), sides) / math.log(10)
    assert recogniser.header.calibration.has_side_information
    assert verdict.unbounded_log10_lr == pytest.approx(expected.item(), abs=0.02)


def test_another_toolkits_scores_stand_in_the_tables(fused, corpus, monkeypatch):
    monkeypatch.chdir(fused.folder)
    theirs = {"name": "theirs", "base": "scores", "path": "theirs"}
    config = SMALL | manifest(corpus) | {"name": "other", "systems": [theirs]}
    assert "run `snakemake export`" in problems(config)
    fused.run(config, "export")
    Path("theirs").mkdir()
    for name in ("clean", "10"):
        trials = (fused.results("other") / f"export/trials_eval_{name}").read_text().splitlines()
        ours = (fused.results() / f"scores/mel.multistyle.{name}.raw").read_text().splitlines()
        lines = [
            " ".join([*a.split()[:2], b.split()[2]]) for a, b in zip(trials, ours, strict=True)
        ]
        Path(f"theirs/scores_eval_{name}").write_text("\n".join(reversed(lines)))
    fused.run(config)
    assert [r["eer"] for r in fused.metrics("other")] == [r["eer"] for r in fused.metrics()[2:]]
    assert "has no score" in problems(config | {"seed": 1})  # other noise, so other ids
