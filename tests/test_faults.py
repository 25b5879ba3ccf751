"""Killed runs, full disks and second runs."""

import os
import resource
import signal
import subprocess
import time

from experiments import CLEAN_MVN, SMALL, manifest


def test_after_kills_and_a_full_disk_one_core_gives_the_undisturbed_table(project, corpus, trained):
    config = SMALL | manifest(corpus)

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    failed = project.attempt(config, preexec_fn=small_disk)
    assert failed.returncode == 1
    assert "the disk is full" in failed.stdout
    for stage in ("features", "subspace", "results"):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            project.command(config, "-c1"), start_new_session=True, **quiet
        ) as run:
            signs = [f"work/{stage}/*.log", f"work/{stage}/.*.partial", "results/demo/.staging"]
            while not any(any(project.folder.glob(sign)) for sign in signs):
                assert run.poll() is None
                time.sleep(0.005)
            if stage == "features":
                second = project.attempt(config)
                assert second.returncode == 1
                assert "another run is using" in second.stdout
            os.killpg(run.pid, signal.SIGKILL)
    project.run(config, "-c1")
    assert project.metrics() == trained.metrics("trained")
    assert list(project.folder.glob("**/*.partial")) == []


def test_a_bad_config_ends_with_its_message_alone(project):
    failed = project.attempt(CLEAN_MVN | {"ubm": {"componets": 4}})
    assert failed.returncode == 1
    assert "did you mean components?" in failed.stdout
    assert "Traceback" not in failed.stdout
