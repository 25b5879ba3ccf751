"""From statistics to i-vectors."""

from collections.abc import Iterable, Iterator

from vtspeaker.arrays import Array
from vtspeaker.models.subspace import BATCH, Posterior, Subspace
from vtspeaker.parallel import batches, stream
from vtspeaker.systems.method import Method, Statistics


def ivectors(method: Method, subspace: Subspace, segments: Iterable[Statistics]) -> Iterator[Array]:
    evidence = stream(lambda one: subspace.in_basis(method.evidence(one)), segments)
    for batch in batches(evidence, BATCH):
        yield from Posterior(subspace, batch).means
        batch.clear()
