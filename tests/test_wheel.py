import os
import subprocess
import sys
import zipfile

import yaml
from experiments import CLEAN_MVN, manifest, read_table

from vtspeaker.projects import ROOT


def test_init_and_run_work_from_a_wheel(tmp_path, corpus):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")

    def python(*arguments, cwd=tmp_path):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment).returncode

    assert (
        python(
            "-c",
            f"from vtspeaker.projects import ROOT; assert ROOT.is_relative_to({str(tmp_path)!r})",
        )
        == 0
    )
    assert python("-m", "vtspeaker", "init", "mine") == 0
    (tmp_path / "mine/config.yaml").write_text(yaml.safe_dump(CLEAN_MVN | manifest(corpus)))
    assert python("-m", "vtspeaker", "init", "mine") == 1
    assert python("-m", "vtspeaker", "run", cwd=tmp_path / "mine") == 0
    assert float(read_table(tmp_path / "mine/results/demo/metrics.tsv")[0]["eer"]) < 0.4
