"""The SRE 2010 systems through the workflow, on synthetic talkers with made-up words."""

from functools import cache
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
import soundfile
from experiments import (
    SMALL,
    Project,
    manifest,
    problems,
    read_table,
    rows_of,
    write_corpus,
    write_table,
)

from vtspeaker.arrays import seeded
from vtspeaker.signal import synthesis
from vtspeaker.storage.records import by_id

SUBSYSTEMS = ["cep", "plp", "foc", "mllr", "ngram", "nasals", "pros"]
WORDS = ["no", "see", "sing", "top", "lead"]
PHONES = ["IY1", "IH0", "EH2", "AE_B", "aa", "AO", "L", "N", "NG", "N"]
SIZES = SMALL | {"jfa": {"channels": 2, "iterations": 2}, "acoustic": {"components": 2}}
SIZES["ubm"] = {"components": 48, "iterations": 3}


def spoken(speaker, session):
    """Each talker has favourite words."""
    shares = seeded(speaker).dirichlet(np.full(len(WORDS), 0.15))
    return seeded(speaker, session).choice(WORDS, 10, p=shares).tolist()


@cache
def true_phones(speaker, session):
    """The synthesiser's own script, as (start, duration, phone)."""
    scripts, script = [], synthesis._script
    with patch.object(
        synthesis, "_script", lambda *own: scripts.append(script(*own)) or scripts[0]
    ):
        synthesis.synthesise(speaker, "f", session, 4, 1)
    vowels, loudness, voiced = scripts[0]
    labels = np.where(loudness == 0, "SIL", np.where(voiced, np.array(PHONES)[vowels], "S"))
    edges = [0, *(1 + np.flatnonzero(labels[1:] != labels[:-1])), len(labels)]
    return [(a / 100, (b - a) / 100, labels[a]) for a, b in pairwise(edges)]


def write_transcripts(export, folder):
    words, phones = [], []
    for path in export.glob("*/utt2spk"):
        for name in path.read_text().split()[::2]:
            take = name.split("+")[1].split("-")
            words += [f"{name} 1 {0.3 * k:.1f} 0.3 {own}\n" for k, own in enumerate(spoken(*take))]
            phones += [f"{name} 1 {a} {b} {own}\n" for a, b, own in true_phones(*take)]
    (folder / "words.ctm").write_text("".join(words))
    (folder / "phones.ctm").write_text("".join(phones))


@pytest.fixture(scope="module")
def finished(corpus, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sre10"))
    # One word in eleven is missing from the transcripts.
    rows = [
        row | {"text": " ".join([*spoken(row["speaker"], row["session"]), "amen."]).upper()}
        for row in rows_of(corpus)
    ]
    config = SIZES | manifest(write_table(project.folder / "segments.tsv", rows))
    config |= {
        "conditions": [{"name": "mixed", "test": {"snr": ["clean", 10]}}],
        "systems": ["sri1", "sri2", {"name": "two", "base": "fusion", "parts": ["cep", "mvn"]}],
        "recognition": {"words": "words.ctm", "phones": "phones.ctm"},
        "fusion": {"word_threshold": 5},
    }
    project.run(config, "export")
    write_transcripts(project.results() / "export", project.folder)
    project.run(config)
    return project, config


def test_all_seven_subsystems_run_and_fusion_helps(finished):
    eers = {row["system"]: float(row["eer"]) for row in finished[0].metrics()}
    assert eers.keys() == {*SUBSYSTEMS, "sri1", "sri2", "two", "mvn"}
    assert eers["sri2"] < np.median([eers[name] for name in SUBSYSTEMS])
    # Four seconds are too few for plp's adaptation, or for prosody.
    assert max(eers.pop("plp"), eers.pop("pros")) < 0.48
    assert max(eers.values()) < 0.39


def test_the_papers_tables(finished):
    results = finished[0].results()
    assert "| mixed | 30 | 180 |" in (results / "sre10_table1.md").read_text()
    table = (results / "sre10_table2.md").read_text()
    assert all(f" {name} |" in table for name in SUBSYSTEMS) and "Paper (other data)" in table
    figure = (results / "sre10_figure1.md").read_text()
    lines = [line for line in figure.splitlines() if line.startswith("| mixed")]
    assert "oracle" in figure and [line.count("X") for line in lines] == [1, 2, 3, 4, 7] * 2
    assert (results / "word_errors.md").read_text().count("9.1 (of ") == 2


def test_a_changed_transcript_reruns_only_what_uses_it(finished):
    project, config = finished
    assert not project.pending(config)
    words = (project.folder / "words.ctm").read_text()
    (project.folder / "other.ctm").write_text(words.replace(" top", " tip"))
    pending = project.pending(
        config | {"recognition": config["recognition"] | {"words": "other.ctm"}}
    )
    assert pending["svm_scores"] == 1 and "jfa_scores" not in pending


def ctm_of(rows, label="no"):
    return "".join(f"{row['id']} 1 0.5 0.3 {label}\n" for row in rows)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"systems": ["ngram"], "recognition": {"words": "some.ctm"}}, "no line for train0-1"),
        ({"systems": ["ngram"], "recognition": {"words": "none.ctm"}}, "none.ctm is missing"),
        ({"systems": ["nasals"], "recognition": {"phones": "some.ctm"}}, "line 1: no is not a ph"),
        ({"systems": ["cep"], "jfa": {"channel_sets": ["interview"]}}, "channel set interview"),
        ({"systems": [{"name": "f", "base": "fusion"}]}, "list 1 to 12 systems"),
        ({"systems": [{"name": "f", "base": "sri1", "parts": ["cap"]}]}, "part cap is no system"),
        ({"conditions": [{"name": "c", "test": {"snr": []}}]}, "conditions.0.test.snr"),
    ],
)
def test_refusals(corpus, project, change, message):
    (project.folder / "some.ctm").write_text(ctm_of(rows_of(corpus)[1:]))
    assert message in problems(SIZES | manifest(corpus) | {"noise": {"snrs": []}} | change)


def test_an_interviewers_words_are_cut_from_the_speech(corpus, project):
    rows = [row | {"start": "", "other_words": ""} for row in rows_of(corpus)]
    samples, rate = soundfile.read(rows[0]["path"])
    soundfile.write(project.folder / "interview.wav", np.append(samples[::-1], samples), rate)
    (project.folder / "interviewer.ctm").write_text("interview B 5.0 1.5 well\n")
    rows[0] |= {"path": "interview.wav", "start": 4, "other_words": "interviewer.ctm"}
    config = SIZES | manifest(write_table(project.folder / "segments.tsv", rows))
    project.run(config | {"noise": {"snrs": []}, "systems": ["cep"]})
    speech = by_id(*project.folder.glob("work/segmentation/*.rec"))[rows[0]["id"]]["speech"]
    assert not speech[105:245].any() and speech[:100].mean() > 0.6 and speech[250:].mean() > 0.6
    assert float(read_table(project.results() / "metrics.tsv")[0]["eer"]) < 0.25


def test_a_dev_split_with_styles_and_a_list_of_joint_enrolments(project):
    (project.folder / "audio").mkdir()
    corpus = write_corpus(project.folder / "audio", (("train", 12), ("eval", 6), ("dev", 6)))
    rows = [row | {"style": "Int" if row["session"] == "3" else "tel"} for row in rows_of(corpus)]
    pairs = [(a, b) for a in range(6) for b in range(a % 2, 6, 2)]
    (project.folder / "trials.txt").write_text(
        "".join(
            f"eval{a} eval{b}-3 {'target' if a == b else 'nontarget'} {'fm'[a % 2]}\n"
            for a, b in pairs
        )
    )
    (project.folder / "words.ctm").write_text(
        "".join(
            f"{row['id']} 1 {0.3 * k:.1f} 0.3 {word}\n"
            for row in rows
            for k, word in enumerate(spoken(row["speaker"], row["session"]))
        )
    )
    config = SIZES | manifest(write_table(project.folder / "segments.tsv", rows))
    config |= {
        "noise": {"snrs": []},
        "trials": "trials.txt",
        "recognition": {"words": "words.ctm"},
        "jfa": {"channels": 2, "channel_sets": ["tel", "all"]},
        "systems": [{"name": "both", "base": "sri2", "parts": ["foc", "ngram"]}],
    }
    project.run(config)
    fused = {row["condition"]: row for row in project.metrics() if row["system"] == "both"}
    assert {name: row["n_target"] for name, row in fused.items()} == {
        "all": "6",
        "f": "3",
        "m": "3",
    }
    assert float(fused["all"]["eer"]) < 0.35
