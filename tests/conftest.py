import pytest
from experiments import SMALL, Project, write_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A manifest of synthetic talkers in WAV files."""
    return write_corpus(tmp_path_factory.mktemp("a corpus; $(of) 'files'"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(scope="session")
def trained(corpus, tmp_path_factory):
    """A finished experiment named `trained` on that corpus."""
    project = Project(tmp_path_factory.mktemp("trained"))
    project.run(SMALL | {"name": "trained", "corpus": {"kind": "manifest", "path": str(corpus)}})
    return project
