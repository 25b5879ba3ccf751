"""Degrade a shard of audio and analyse it."""

from pathlib import Path

from vtspeaker.features.analysis import analyse
from vtspeaker.settings import FeatureSettings
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.records import fields_of, write_records


def run(output: Path, rendering: Rendering, settings: FeatureSettings) -> None:
    analyses = ((name, analyse(samples, settings)) for name, samples in rendering.segments())
    write_records(output, ({"id": name} | fields_of(analysis) for name, analysis in analyses))
