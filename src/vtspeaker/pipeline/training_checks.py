"""Whether the training speakers can carry the models that the config asks for."""

from collections.abc import Iterator, Sequence

from vtspeaker.config.design import System
from vtspeaker.config.schema import EMBEDDINGS, SCORES
from vtspeaker.config.sre10 import FUSIONS, SUBSYSTEMS
from vtspeaker.corpus.segments import Segment
from vtspeaker.corpus.splits import by_speaker
from vtspeaker.pipeline.exchange import Imported, ImportedScores
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.versions import training_versions
from vtspeaker.storage.saved_system import POOLED

_LEAST_SPEAKERS = 3
_LEAST_SECONDS_PER_COMPONENT = 0.5


def widest_lda(segments: Sequence[Segment], dim: int) -> int:
    speakers = len(by_speaker(segments))
    return min(dim, speakers - 1, len(segments) - speakers)


def _problems(system: System, segments: Sequence[Segment], dim: int) -> Iterator[str]:
    """`dim` is the size of the system's vectors."""
    speakers, lda = by_speaker(segments), system.settings.lda
    several = sum(len(own) > 1 for own in speakers.values())
    repeats = len(segments) - len(speakers)
    if several < max(_LEAST_SPEAKERS, len(speakers) // 10):
        yield (
            f"too few training speakers have several segments ({several} of {len(speakers)}), "
            f"where the back end needs at least {_LEAST_SPEAKERS} and a tenth of them; add "
            "recordings, or use a saved system with `model:`"
        )
    elif lda.dim != "max" and lda.dim > widest_lda(segments, dim):
        yield (
            f"lda.dim is {lda.dim}, but {len(speakers)} training speakers with {len(segments)} "
            f"segments and vectors of size {dim} allow at most {widest_lda(segments, dim)}; "
            "lower lda.dim, or set it to max"
        )
    elif not lda.shrinkage and repeats < dim:
        yield (
            f"{repeats} repeated training segments cannot give a within-speaker covariance of "
            f"size {dim}; set lda.shrinkage above 0, or lower ivector.dim"
        )
    most = int(sum(segment.seconds for segment in segments) / _LEAST_SECONDS_PER_COMPONENT)
    most = min(most, system.settings.ubm.max_frames // 20)
    if segments and system.base != EMBEDDINGS and system.settings.ubm.components > most:
        yield (
            f"ubm.components is {system.settings.ubm.components}, but the training audio and "
            f"ubm.max_frames allow at most {most}; lower it"
        )


def check_system(experiment: Experiment, system: System) -> Imported | ImportedScores | None:
    """Add to the experiment's findings. Returns the system's embeddings or scores, if any."""
    imported, found = None, experiment.findings.problems
    with experiment.gathering():
        if system.base == SCORES:
            return ImportedScores(experiment, system)
        if system.base == EMBEDDINGS:
            imported = Imported(experiment, system)
            found += [f"system {system.name}: {problem}" for problem in imported.problems()]
        if (branches := experiment.branches(system)) != [POOLED]:
            experiment.check_sexes(f"system {system.name}", branches)
        if system.base in (*SUBSYSTEMS, *FUSIONS):
            return None  # their jobs are checked as they are planned
        dim = imported.dim if imported else system.settings.ivector.dim
        for branch in branches if experiment.splits["train"] else []:
            name = system.name + ("" if branch == POOLED else f" (sex {branch})")
            versions = training_versions(experiment.design, system.settings, "clean")
            segments = experiment.training_segments(versions, branch)
            found += [f"system {name}: {problem}" for problem in _problems(system, segments, dim)]
    return imported
