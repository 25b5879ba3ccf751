import pytest
import yaml
from experiments import problems

from vtspeaker.config.design import design
from vtspeaker.config.schema import Config
from vtspeaker.config.validation import check_yaml
from vtspeaker.errors import InputError
from vtspeaker.pipeline.plan import plan_results
from vtspeaker.projects import ROOT

DEMO = yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"sytems": ["mvn"]}, "sytems is an unknown key; did you mean systems?"),
        ({"noise": {"recordings": {"enroll": []}}}, "did you mean enrol?"),
        ({"ubm": 512}, "give it keys: components"),
        ({"ivector": {"dim": 5000}}, "less than or equal to 1000"),
        ({"lda": {"dim": 25}, "ivector": {"dim": 20}}, "allow at most 20; lower lda.dim"),
        ({"lda": {"dim": 32}}, "32 training speakers"),
        ({"ubm": {"components": 4000}}, "allow at most 1536"),
        ({"features": {"cepstra": 30}}, "set it to 24 or less"),
        ({"systems": ["plda"]}, "there is no system plda; use one of mvn"),
        ({"systems": ["mvn", {"name": "MVN", "base": "vts"}]}, "listed twice"),
        (
            {"systems": [{"name": "a", "base": "vts", "overrides": {"vts": {"phase": 0}}}]},
            "system a",
        ),
        ({"sweep": {"ubm.size": [1]}}, "ubm.size is an unknown key"),
        ({"sweep": {"snr": 8}}, "needs a list"),
        ({"name": "../up"}, "leave out slashes"),
        ({"corpus": {"path": "segments.tsv"}}, "set the kind too"),
        ({"model": "results/demo/models/vts.clean.npz"}, "choose another name"),
        ({"noise": {"snrs": []}, "backends": ["multistyle"]}, "needs noise"),
        ({"noise": {"recordings": {"test": ["no.wav"]}}}, "noise.recordings.enrol is empty"),
    ],
)
def test_a_config_is_refused_with_the_remedy(project, edit, message):
    assert message in problems(DEMO | edit)


@pytest.mark.parametrize(
    ("text", "message"), [("ubm: {}\nubm: {}", "line 2: ubm is given twice"), ("name: 007", "quot")]
)
def test_what_yaml_would_change_is_refused(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        check_yaml(tmp_path / "a.yaml")


def test_snrs_are_shorthand_for_conditions(project):
    sides = {"enrol": {"snr": 5}, "test": {"snr": 5, "noise": "babble"}}
    spelt = {"conditions": [{"name": "clean"}, {"name": 5} | sides]}
    one, other = (plan_results(design(DEMO | e)) for e in (spelt, {"noise": {"snrs": [5]}}))
    assert one.inputs[:-1] == other.inputs[:-1]


def test_a_sweep_shares_its_upstream_stages(project):
    plan_results(design(DEMO | {"systems": ["vts", "svts"], "sweep": {"dim": [10, 20, 30]}}))
    jobs = {
        k: len(list(project.folder.glob(f"work/{k}/*.json")))
        for k in ("ubm", "statistics", "subspace")
    }
    assert jobs == {"ubm": 1, "statistics": 11, "subspace": 6}


def test_config_yaml_shows_every_key_at_its_default():
    assert set(Config.model_fields) - set(DEMO) == {"librispeech"}
    assert Config(**DEMO) == Config(ubm={"components": 32}, ivector={"dim": 40})


@pytest.mark.parametrize(
    "path", list(ROOT.glob("workflow/experiments/*.yaml")), ids=lambda p: p.stem
)
def test_the_shipped_experiments_are_valid(path):
    check_yaml(path)
    assert design(DEMO | yaml.safe_load(path.read_text())).config.name == path.stem
