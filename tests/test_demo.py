"""The default experiment through the real workflow, and what reruns after each kind of edit."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from experiments import Project

import vtspeaker


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    project.run({"seed": 0})
    return project


def test_errors_are_neither_zero_nor_chance_and_vts_helps_in_noise(demo):
    eer = {(r["system"], r["backend"], r["condition"]): float(r["eer"]) for r in demo.metrics()}
    assert len(eer) == 16
    assert all(0.005 < value < 0.3 for value in eer.values())
    assert eer["mvn", "clean", "8"] > eer["mvn", "clean", "clean"]
    assert eer["vts", "clean", "8"] < eer["mvn", "clean", "8"]
    for row in demo.metrics():
        assert float(row["eer_low"]) < float(row["eer"]) < float(row["eer_high"])
        assert float(row["min_cllr"]) < float(row["cllr"]) < 0.9


def test_every_text_output_says_synthetic(demo):
    texts = [p for p in demo.results().glob("[!.]*.*") if p.suffix not in (".png", ".pdf")]
    assert len(texts) >= 8
    assert [path.name for path in texts if "synthetic speech" not in path.read_text()] == []
    recogniser = vtspeaker.Recogniser(demo.results() / "models/vts.clean.npz")
    assert "synthetic" in recogniser.header.trained_on


def test_score_files_give_the_table_back(demo):
    for row in demo.metrics()[-4:]:
        stem = demo.results() / "scores" / "{system}.{backend}.{condition}".format(**row)
        key = stem.with_name(f"{row['condition']}.key")
        for kind, names in (
            ("raw", ["n_target", "eer", "min_dcf_old"]),
            ("llr", ["cllr", "act_dcf_old"]),
        ):
            found = vtspeaker.evaluate(f"{stem}.{kind}", key).metrics
            assert [found[n] for n in names] == pytest.approx([float(row[n]) for n in names], 1e-5)


def test_the_report_needs_no_network_and_snakemakes_own_works(demo):
    page = (demo.results() / "report.html").read_text()
    assert page.count("data:image/png") == len(list(demo.results().glob("*.png"))) == 9
    assert re.findall(r'(?:src|href)="(?!data:|#)', page) == []
    assert json.loads((demo.results() / "provenance.json").read_text())["corpus_digest"] in page
    demo.run({"seed": 0}, "--report", "workflow.html")
    assert "metrics.tsv" in (demo.folder / "workflow.html").read_text()


AFTER_VECTORS = {"backend": 2, "scores": 2, "calibration": 2, "metrics": 2, "results": 1}


def test_a_config_edit_reruns_exactly_what_it_affects(demo):
    shutil.rmtree(demo.folder / ".snakemake")
    assert demo.pending({"calibration": {"prior": 0.1}}) == {
        "calibration": 4,
        "metrics": 4,
        "results": 1,
    }
    vts = AFTER_VECTORS | {"statistics": 11, "subspace": 1, "vectors": 11}
    assert demo.pending({"vts": {"phase_factor": 0.5}}) == vts
    assert demo.pending({"systems": ["vts"]}, "results/demo/metrics.tsv") == {"results": 1}
    assert demo.pending({"ubm": {"variance_floor": "1e-2"}}) == {}


@pytest.mark.parametrize(
    ("module", "addition", "expected"),
    [
        ("evaluation/plots.py", "EDITED = 1", {"results": 1}),
        (
            "systems/mvn.py",
            "EDITED = 1",
            AFTER_VECTORS | {"ubm": 1, "statistics": 11, "subspace": 1, "vectors": 11},
        ),
        ("models/gmm.py", "# a comment", {}),
    ],
)
def test_a_code_edit_reruns_exactly_what_it_affects(demo, tmp_path, module, addition, expected):
    package = Path(vtspeaker.__file__).parent
    shutil.copytree(package, tmp_path / "src/vtspeaker")
    for name in ("Snakefile", "workflow", "scripts", "envs"):
        (tmp_path / name).symlink_to(package.parents[1] / name)
    with (tmp_path / "src/vtspeaker" / module).open("a") as file:
        file.write(f"{addition}\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    assert demo.pending({"seed": 0}, env=environment) == expected


def test_a_changed_table_is_written_again_and_the_users_files_stay(demo):
    table, note = demo.results() / "claims.md", demo.results() / "my notes.txt"
    before = table.read_text()
    table.write_text("from another commit")
    note.write_text("mine")
    demo.run({"seed": 0})
    assert (table.read_text(), note.read_text()) == (before, "mine")
    note.unlink()
