"""Each way in for a user's corpus, through the real workflow."""

import hashlib
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import soundfile
from experiments import CLEAN_MVN, SMALL, manifest, problems, read_table, rows_of, write_table

import vtspeaker
from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import analyse
from vtspeaker.settings import FeatureSettings
from vtspeaker.storage.embeddings import write_embeddings


def write_kaldi(folder, rows):
    folder.mkdir()
    for name, key, value in (
        ("wav.scp", "id", "path"),
        ("utt2spk", "id", "speaker"),
        ("spk2gender", "speaker", "sex"),
    ):
        (folder / name).write_text("".join({f"{row[key]} {row[value]}\n" for row in rows}))


def test_kaldi_folders_with_a_trial_list_export_and_take_embeddings(project, corpus):
    for split in ("train", "eval"):
        write_kaldi(Path(split), rows_of(corpus, split))
    labels = ["nontarget", "target"]
    Path("trials").write_text(
        "".join(
            f"eval{a} eval{b}-3 {labels[a == b]} {'xy'[a % 2]}\n"
            for a in range(10)
            for b in range(10)
        )
    )
    soundfile.write("hum.flac", 0.1 * seeded(0).normal(size=(48_000, 2)), 16_000)
    config = CLEAN_MVN | {
        "corpus": {"kind": "kaldi", "path": "."},
        "trials": "trials",
        "conditions": [{"name": "hum", "test": {"snr": 20, "noise": ["hum.flac"], "seconds": 3}}],
        "systems": ["mvn", {"name": "other", "base": "embeddings", "path": "vectors.ark"}],
    }
    project.run(config, "export")
    vectors = {}
    for listing in project.results().glob("export/*/wav.scp"):
        for line in listing.read_text().splitlines():
            name, path = line.split(maxsplit=1)
            one = analyse(soundfile.read(path)[0], FeatureSettings(speech_threshold=0.4))
            vectors[name] = one.cepstra[one.speech, 1:].mean(axis=0)
    assert len(vectors) == 48 + 30 + 10
    enrolled = (
        (project.results() / "export/enrolments_eval_hum").read_text().splitlines()[0].split()
    )
    assert len(set(enrolled) & vectors.keys()) == 2
    write_embeddings(Path("vectors.ark"), vectors)
    assert "is no embedding for eval0-3" in problems(config | {"seed": 1})
    project.run(config)
    rows = project.metrics()
    assert [row["condition"] for row in rows] == ["all, hum", "x, hum", "y, hum"] * 2
    assert [(row["n_target"], row["n_nontarget"]) for row in rows[3:5]] == [
        ("10", "90"),
        ("5", "45"),
    ]
    assert float(rows[3]["eer"]) < 0.35


def test_one_kaldi_folder_is_divided_by_speaker(project, corpus, capsys):
    write_kaldi(Path("all"), rows_of(corpus))
    assert problems(SMALL | {"corpus": {"kind": "kaldi", "path": "all"}}) == ""
    assert "its speakers were divided" in capsys.readouterr().err


def test_a_sweep_by_sex_with_a_dev_split_keeps_odd_names_as_text(project, corpus):
    odd = "=<b>$(touch ran) 5%_&|{x}/.."
    rows = rows_of(corpus, "train", "eval")
    for row in rows:
        row["id"] += odd
        row["split"] = (
            "dev" if row["speaker"] in ("eval0", "eval2", "eval1", "eval3") else row["split"]
        )
    name = "a b; touch ran'\"$HOME"
    system = {"name": odd, "base": "svts", "overrides": {"ubm.by_sex": True}}
    config = CLEAN_MVN | manifest(write_table(Path("a.tsv"), rows)) | {"name": name}
    project.run(config | {"systems": [system], "sweep": {"ivector": {"dim": [4, 6]}}})
    results = project.results(name)
    swept = read_table(results / "sweep.tsv")
    assert [(row["system"], row["ivector.dim"]) for row in swept] == [
        (f"'{odd}", "4"),
        (f"'{odd}", "6"),
    ]
    assert (results / "sweep.png").exists()
    assert "<b>" not in (results / "report.html").read_text()
    assert r"\$(touch ran) 5\%\_\&" in (results / "table1.tex").read_text()
    assert list(project.folder.glob("**/ran")) == []
    assert vtspeaker.evaluate(next(results.glob("scores/*.raw")), results / "scores/clean.key")
    recogniser = vtspeaker.Recogniser(next(results.glob("models/*.npz")))
    assert "dev split: 4 speakers" in recogniser.header.calibration.data
    with pytest.raises(vtspeaker.InputError, match="give the sex"):
        recogniser.verify(rows[0]["path"], rows[1]["path"])
    assert np.isfinite(recogniser.verify(rows[0]["path"], rows[1]["path"], "f").log10_lr)


@pytest.fixture
def archives(corpus, tmp_path_factory):
    """The corpus in LibriSpeech's layout on a loopback server, as settings that point at it."""
    folder, checksums = tmp_path_factory.mktemp("server"), {}
    rows = rows_of(corpus, "train", "eval")
    for subset, split in (("dev-clean", "train"), ("test-clean", "eval")):
        root, lines = folder / subset / "LibriSpeech", [";ID |SEX| SUBSET |MINUTES| NAME"]
        for number, row in enumerate(rows):
            lines.append(f"{number // 3} | {row['sex'].upper()} | {subset} | 1 | |a|name")
            if row["split"] == split:
                chapter = root / subset / str(number // 3) / row["session"]
                chapter.mkdir(parents=True)
                for k, half in enumerate(np.split(soundfile.read(row["path"])[0], 2)):
                    soundfile.write(chapter / f"{k}.flac", half, 8000)
        (root / "SPEAKERS.TXT").write_text("\n".join(lines))
        (archive := folder / "12" / f"{subset}.tar.gz").parent.mkdir(exist_ok=True)
        with tarfile.open(archive, "w:gz") as tar:
            tar.add(root, "LibriSpeech")
        checksums[subset] = hashlib.md5(archive.read_bytes()).hexdigest()
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield {"train": ["dev-clean"], "eval": ["test-clean"], "url": url, "md5": checksums}
        server.shutdown()


def test_librispeech_is_downloaded_checked_and_joined_into_segments(project, archives, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    config = CLEAN_MVN | {"corpus": {"kind": "librispeech"}}
    failed = project.attempt(config | {"librispeech": archives | {"md5": {}}})
    assert failed.returncode == 1
    assert "does not match its checksum" in failed.stdout
    project.run(config | {"librispeech": archives})
    (row,) = project.metrics()
    assert (row["n_target"], row["n_nontarget"], row["corpus"]) == ("30", "180", "LibriSpeech")
