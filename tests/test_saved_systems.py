"""A saved system from the command line, and on a laboratory's own corpus."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import soundfile
from experiments import SMALL, manifest, problems, rows_of, write_table

import vtspeaker
from vtspeaker.cli import main
from vtspeaker.storage.embeddings import read_embeddings


@pytest.fixture
def model(trained):
    return str(trained.results("trained") / "models/vts.clean.npz")


@pytest.fixture
def wav(corpus):
    return lambda name: str(corpus.parent / f"{name}.wav")


def test_verify_gives_the_workflows_score_within_its_bounds(trained, model, wav):
    recogniser = vtspeaker.Recogniser(model)
    lines = (trained.results("trained") / "scores/vts.clean.clean.raw").read_text().splitlines()
    slope, offset = recogniser.header.calibration.weights
    ordered = sorted((float(line.split()[2]), *line.split()[:2]) for line in lines)
    for score, enrol, test in (ordered[-1], ordered[0]):
        verdict = recogniser.verify(wav(enrol), wav(test))
        expected = (slope * score + offset) / math.log(10)
        assert verdict.unbounded_log10_lr == pytest.approx(expected, abs=0.02)
        assert verdict.warnings == []
    assert verdict.log10_lr == verdict.bounds[0] > verdict.unbounded_log10_lr


def test_verify_names_its_data_and_flags_what_lies_outside_it(project, model, wav, capsys):
    voice = soundfile.read(wav("eval0-1"))[0]
    soundfile.write("call.wav", np.c_[0 * voice, voice][:8000], 8000)
    assert main(["verify", model, wav("eval0-2"), wav("eval0-3"), "call.wav:2"]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("log10 likelihood ratio: ")
    assert "calibrated on: segments.tsv, eval split: 10 speakers" in printed
    assert "WARNING: the enrolment has 2 recordings" in printed
    assert "WARNING: call.wav:2 has 0." in printed
    for test, message in (("call.wav", "name the channel"), ("call.wav:A", "is silent")):
        assert main(["verify", model, wav("eval0-2"), test]) == 1
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out.npz", "out.ark"])
def test_extract_writes_what_the_api_gives(project, model, wav, name):
    rows = [{"id": "file", "path": wav("eval1-1")}, {"id": "007", "path": wav("eval0-1")}]
    assert main(["extract", model, str(write_table(Path("a.tsv"), rows)), name]) == 0
    written = read_embeddings([Path(name)])
    assert list(written) == ["file", "007"]
    expected = vtspeaker.Recogniser(model).extract([row["path"] for row in rows])
    np.testing.assert_allclose(list(written.values()), expected, atol=1e-3)


def test_extract_never_overwrites_its_model(model, corpus):
    before = Path(model).read_bytes()
    assert main(["extract", model, str(corpus), model]) == 1
    assert Path(model).read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [({"format_version": 2}, "upgrade vtspeaker"), ({"0.all.mean": np.array([{}])}, "damaged")],
)
def test_a_newer_format_or_a_pickle_is_refused(project, model, edit, message):
    np.savez("edited.npz", **dict(np.load(model)) | edit)
    with pytest.raises(vtspeaker.InputError, match=message):
        vtspeaker.Recogniser("edited.npz")


def test_evaluate_prints_json_and_draws_a_plot(project, trained, capsys):
    scores = trained.results("trained") / "scores"
    assert (
        main(["evaluate", str(scores / "vts.clean.10.llr"), str(scores / "10.key"), "--json"]) == 0
    )
    printed, row = json.loads(capsys.readouterr().out), trained.metrics("trained")[1]
    assert printed.keys() <= row.keys()
    assert printed["cllr"] == pytest.approx(float(row["cllr"]), 1e-5)
    assert Path("vts.clean.10.llr.det.png").read_bytes().startswith(b"\x89PNG")


def test_a_laboratory_validates_and_recalibrates_a_saved_system(project, trained, model, corpus):
    rows = [{k: v for k, v in row.items() if k != "split"} for row in rows_of(corpus, "eval")]
    config = {"name": "lab", "model": model, "noise": {"snrs": []}}
    project.run(config | manifest(write_table(Path("lab.tsv"), rows), description="our cases"))
    (row,), before = project.metrics("lab"), trained.metrics("trained")[0]
    assert (row["eer"], row["n_target"]) == (before["eer"], before["n_target"])
    assert float(row["cllr_as_saved"]) > 0
    old, new = (
        vtspeaker.Recogniser(path).header for path in (model, "results/lab/models/vts.clean.npz")
    )
    assert new.calibration.data.startswith("our cases")
    assert new.calibration.weights != old.calibration.weights
    assert new.trained_on == old.trained_on
    comparison = vtspeaker.compare(trained.results("trained"), Path("lab"))
    assert comparison.rows[0][5] == "+0.00 (+0.00 to +0.00)"
    assert "Only in A: vts/clean/10" in comparison.caption


def test_a_saved_system_is_not_validated_on_its_training_audio(project, model, corpus):
    rows = [row | {"split": "eval"} for row in rows_of(corpus, "train")]
    config = SMALL | manifest(write_table(Path("a.tsv"), rows)) | {"model": model}
    assert "was trained on the audio of train0-1" in problems(config)
