"""Manifests, Kaldi folders, and the one check before training."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from experiments import CLEAN_MVN, SMALL, manifest, problems, rows_of, write_table

from vtspeaker.corpus.kaldi import read_kaldi
from vtspeaker.corpus.manifest import read_manifest
from vtspeaker.corpus.segments import Findings, Piece
from vtspeaker.errors import InputError

CLEAN = """id,path,speaker,split,sex,channel,start,end
007,a b.wav,NA,eval,f,2,1.5,70
1e3,c.wav,01,train,m,,,
"""


def read(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    findings = Findings()
    segments = read_manifest(path, ["id", "path", "speaker", "split"], findings)
    return [replace(segment, origin="") for segment in segments], findings.problems


def test_cells_stay_text(tmp_path):
    (first, second), _ = read(tmp_path / "a.csv", CLEAN)
    assert (first.id, first.speaker, second.id, second.speaker) == ("007", "NA", "1e3", "01")
    assert first.pieces == (Piece(tmp_path / "a b.wav", 2, 1.5, 70),)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("1.5", "1,500"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Case 12: speaker list,,,\n\n" + CLEAN.replace("\n", "\n,,,,,,,\n\n"),
        CLEAN.replace("id,path,speaker,split,sex", "ID, Path ,Speaker ID,SPLIT,Gender"),
        CLEAN.replace("eval,f,2,1.5,70", '"Eval", Female,B,1.5,0:01:10'),
        "\n".join(",".join(reversed(line.split(","))) for line in CLEAN.splitlines()),
    ],
)
def test_a_manifest_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert read(tmp_path / "a.csv", text) == read(tmp_path / "a.csv", CLEAN)


def test_a_quotation_mark_in_a_tab_separated_text_is_text(tmp_path):
    text = CLEAN.replace(",", "\t").replace("end\n", "end\ttext\n")
    found, _ = read(tmp_path / "a.csv", text.replace("70\n", '70\t"No, he said\n'))
    (first, second), _ = read(tmp_path / "a.csv", CLEAN)
    assert found == [replace(first, text='"No, he said'), second]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("split", "part"), "line 1 has no column split"),
        (CLEAN.replace("c.wav", "c,,d.wav").replace("m,,,", "m,1,2,3"), "line 3 has more cells"),
        (CLEAN.replace("c.wav", '"c.wav'), "line 3 .* quotation mark"),
        (CLEAN.encode("utf-16"), "save it as UTF-8"),
        (CLEAN.replace("NA", "Zoë").encode("latin-1"), "save it as UTF-8"),
    ],
)
def test_an_unreadable_manifest_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.csv", text)


def test_one_session_spelt_in_several_ways_is_one_session(tmp_path):
    cells = ["1", "01", "1.0", "A", "a", "10", "0"]
    text = "id,path,speaker,split,session\n" + "".join(f"x,x,x,eval,{cell}\n" for cell in cells)
    sessions = [segment.session for segment in read(tmp_path / "a.csv", text)[0]]
    assert sessions == ["1", "1", "1", "a", "a", "10", "0"]


def test_every_bad_row_is_named(tmp_path):
    text = (
        CLEAN.replace(",2,", ",0,").replace("train", "trian") + 'x,x,x,eval,,,"1,234",\n,x,x,eval\n'
    )
    expected = [
        "line 2: channel",
        "line 3: split is 'trian'",
        "line 4: start",
        "line 5: there is no id",
    ]
    for part, problem in zip(expected, read(tmp_path / "a.csv", text)[1], strict=True):
        assert part in problem


def test_kaldi_commands_are_read_and_never_run(project):
    Path("wav.scp").write_text(
        "one /tools/sph2pipe -f wav -p -c 2 /data/x.sph |\n"
        "two touch ran |\n"
        "three sph2pipe -f wav -p -c 1 x.sph | touch ran |\n"
    )
    Path("segments").write_text("a one 0.5 -1\nb two 0 1\nc three 0 1\nd four 0 1\n")
    Path("utt2spk").write_text("a A\nb B\nc C\nd D\n")
    Path("spk2gender").write_text("A m\n")
    (segment,) = read_kaldi(Path(), "eval", "", findings := Findings())
    assert (segment.pieces, segment.sex) == ((Piece(Path("/data/x.sph"), 2, 0.5, None),), "m")
    places = [problem.split(":")[0] for problem in findings.problems]
    assert places == ["wav.scp, line 2", "wav.scp, line 3", "segments, line 4"]
    assert not Path("ran").exists()


def test_one_check_lists_every_problem(project, corpus):
    rows, voice = rows_of(corpus), soundfile.read(corpus.parent / "eval0-1.wav")[0]
    Path("empty.wav").touch()
    Path("cut.wav").write_bytes(Path(rows[0]["path"]).read_bytes()[:30_000])
    audio = {
        "silent": 0 * voice,
        "nan": np.append(voice, np.nan),
        "short": voice[:800],
        "two": np.c_[voice, voice],
    }
    for name, samples in audio.items():
        soundfile.write(f"{name}.wav", samples, 8000, "FLOAT")
    for row, name in zip(rows, ["lost", "empty", "cut", *audio], strict=False):
        row["path"] = f"{name}.wav"
    rows[10]["id"], rows[20]["split"], rows[30]["speaker"] = rows[11]["id"], "eval", "Train10"
    rows[40]["path"] = rows[50]["path"]
    Path("trials").write_text("eval0-1 eval0-2 target\neval0-1 nobody nontarget\n")
    config = (
        SMALL
        | manifest(write_table(Path("a.tsv"), rows))
        | {"trials": "trials", "lda": {"dim": 30}}
    )
    found = problems(config)
    for part in [
        "a.tsv, line 2: segment train0-1: lost.wav is missing",
        "empty.wav is empty",
        "cut.wav is truncated",
        "silent.wav is silent",
        "nan.wav holds non-finite",
        "short.wav is too short",
        "two.wav has 2 channels",
        "duplicate id train3-3",
        "speaker train6 is in more than one split",
        "differ only in case",
        "the same audio under different speakers",
        "trials, line 2: trial eval0-1 nobody has no segment",
        "lda.dim is 30",
    ]:
        assert part in found


def test_a_corpus_of_single_sessions_is_refused(project, corpus):
    rows = [row for row in rows_of(corpus, "train", "eval") if row["session"] == "1"]
    found = problems(SMALL | manifest(write_table(Path("a.tsv"), rows)))
    for part in ("no target trials", "too few training speakers have several", "snrs: []"):
        assert part in found


def test_a_noise_cannot_serve_two_pools(project, corpus):
    noise = [str(corpus.parent / "babble0-1.wav")]
    Path("copy.wav").write_bytes(Path(noise[0]).read_bytes())
    recordings = {"snrs": [5], "recordings": {"enrol": noise, "test": ["copy.wav"]}}
    assert "are the same noise" in problems(SMALL | manifest(corpus) | {"noise": recordings})


def test_an_edit_to_audio_reruns_its_split_but_a_move_reruns_nothing(project, corpus):
    def jobs(rows):
        assert problems(CLEAN_MVN | manifest(write_table(Path("a.tsv"), rows))) == ""
        return {
            kind: len(list(Path("work", kind).glob("*.json")))
            for kind in ("audio", "ubm", "scores")
        }

    rows = rows_of(corpus, "train", "eval")
    assert jobs(rows) == {"audio": 2, "ubm": 1, "scores": 1}
    data = Path(rows[-1]["path"]).read_bytes()
    (moved := Path("moved.wav")).write_bytes(data)
    rows[-1]["path"] = moved
    assert jobs(rows[::-1]) == {"audio": 2, "ubm": 1, "scores": 1}
    moved.write_bytes(data[:-2] + b"\1\1")
    assert jobs(rows) == {"audio": 3, "ubm": 1, "scores": 2}
