from dataclasses import replace
from pathlib import Path

import pytest

import vtspeaker
from vtspeaker.corpus.segments import Findings, Piece, Segment
from vtspeaker.corpus.trial_lists import listed_trials
from vtspeaker.corpus.trials import pair_segments
from vtspeaker.errors import InputError


def segment(name, session, sex="f", source="", role=""):
    pieces = (Piece(Path("wav", name[0], f"{name}.wav")),)
    return Segment(name, name[0], "eval", pieces, "", session, sex, role, source=source or name)


def spelt(trials, label=0):
    chosen = trials.subset(label)
    names = trials.models[trials.enrol[chosen]], trials.segments[trials.test[chosen]]
    return {f"{e} {t} {int(k)}" for e, t, k in zip(*names, trials.targets[chosen], strict=True)}


def test_pairs_share_a_sex_but_no_session_or_recording():
    segments = [
        segment("a1", "1"),
        segment("a2", "1"),
        segment("a3", "2", source="call"),
        segment("b1", "1", source="call"),
        segment("c1", "1", "m"),
    ]
    expected = {"a1 a3 1", "a2 a3 1", "a1 b1 0", "a2 b1 0"}
    assert spelt(pair_segments(segments, "eval", Findings())) == expected


def test_without_sessions_files_stand_for_them_and_a_note_says_so():
    segments = [segment("a1", "", source="x"), segment("a2", "", source="x"), segment("a3", "")]
    assert spelt(pair_segments(segments, "eval", findings := Findings())) == {"a1 a3 1", "a2 a3 1"}
    assert "no sessions to tell apart" in findings.notes[0]


def test_roles_choose_the_sides():
    roles = {"a1": "questioned", "a2": "known", "b1": "known", "b2": ""}
    segments = [segment(name, name[1], role=role) for name, role in roles.items()]
    expected = {"a2 a1 1", "b1 a1 0", "b2 a1 0", "a2 b2 0", "b1 b2 1"}
    assert spelt(pair_segments(segments, "eval", Findings())) == expected


def test_too_many_pairs_are_refused_before_they_are_made():
    with pytest.raises(InputError, match="limit is 50,000,000"):
        pair_segments([segment(f"a{k}", "1") for k in range(11_000)], "eval", Findings())


SEGMENTS = [segment(name, name[1]) for name in ("a1", "a2", "a3", "b1", "b2")]


def listing(tmp_path, text, enrolments=None, segments=SEGMENTS):
    (tmp_path / "trials").write_text(text)
    (tmp_path / "enrol").write_text(enrolments or "")
    return listed_trials(tmp_path / "trials", enrolments and tmp_path / "enrol", segments)


@pytest.mark.parametrize(
    "text",
    [
        "a1 a2 target\na1 b1 nontarget\n",
        "1 a1 a/a2.wav\n0 a1 b/b1.wav\n",
        "a1,a2,A,target,Y,N\na1,b1,a,nontarget,N,N\n",
        "modelid\tsegmentid\tside\ttargettype\tsex\na1\ta2.sph\ta\ttarget\tf\na1\tb1\ta\tnontarget\tf\n",
        "\ufeffMy trials\r\n\r\nLabel;Test;Enrol\r\nTARGET;a2;a1\r\n;;\r\nNon-Target;b1;a1",
    ],
)
def test_each_layout_gives_the_same_trials(tmp_path, text):
    assert spelt(listing(tmp_path, text)) == {"a1 a2 1", "a1 b1 0"}


def test_a_side_picks_the_channel(tmp_path):
    call = [
        replace(s, pieces=(Piece(Path("call.sph"), k + 1),)) for k, s in enumerate(SEGMENTS[2:4])
    ]
    trials = listing(tmp_path, "a1,call,A,target\na1,call,B,nontarget\n", None, SEGMENTS[:1] + call)
    assert spelt(trials) == {"a1 a3 1", "a1 b1 0"}


def test_a_trial_may_stand_in_several_conditions(tmp_path):
    trials = listing(
        tmp_path, "a1 a2 target x\na1 a2 target y\na1 b1 nontarget y\na1 b2 nontarget\n"
    )
    assert trials.labels.tolist() == ["all", "x", "y"]
    assert [len(spelt(trials, label)) for label in range(3)] == [3, 1, 2]


@pytest.mark.parametrize(
    ("model", "enrolments"), [("m", "m a1 a2\n"), ("m", "m,a1\nm,a2\n"), ("a", None)]
)
def test_an_enrolment_may_have_several_segments(tmp_path, model, enrolments):
    trials = listing(tmp_path, f"{model} a3 target\n{model} b1 nontarget\n", enrolments)
    assert trials.segments[trials.enrolments[0]].tolist() == ["a1", "a2"]


def test_target_trials_join_speakers_that_have_no_labels(tmp_path):
    unlabelled = [replace(s, speaker=s.id) for s in SEGMENTS]
    trials = listing(tmp_path, "a1 a2 target\na1 a3 target\nb1 a2 nontarget\n", None, unlabelled)
    assert len(set(trials.speakers[:3])) == 1 != len(set(trials.speakers))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a1 a2\na1 a3 target\n", "line 1 names a segment"),
        ("a1 a2 target\n\na1 a3\n", "line 3: trial a1 a3 needs"),
        ("a1 a2 target\na1 a2 target\n", "line 2: trial a1 a2 is listed twice"),
        ("a1 a2 nontarget\n", "make it one person"),
        ("z a2 target\n", "no segment .* enrol id"),
    ],
)
def test_no_trial_is_dropped_in_silence(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        listing(tmp_path, text)


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [
        ("007 NA 2.5\n7 NA -1\n7 x 3\n", None),
        ("Enrol;Test;Score\n7;x;3\nmore;x;0\n\n7;NA;-1,0\n007;NA;2,5\n", None),
        ("007 NA 2.5\n7 x 3\n", "key, line 2: trial 7 NA has no score"),
        ("007 NA 2.5\n7 NA nan\n7 x 3\n", "line 2: trial 7 NA needs a finite score"),
        ("007 NA 2.5\n7 NA -1\n7 x 3\n7 x 4\n", "line 4: trial 7 x has two scores"),
    ],
)
def test_evaluate_matches_scores_to_the_key(project, scores, outcome):
    Path("key").write_text("007 NA target\n7 NA nontarget\n7 x nontarget\n")
    Path("scores").write_text(scores)
    if outcome:
        with pytest.raises(InputError, match=outcome):
            vtspeaker.evaluate("scores", "key")
    else:
        assert vtspeaker.evaluate("scores", "key").metrics["eer"] == pytest.approx(1 / 3)
