"""Which of the tables of Scheffer et al. an experiment gets."""

from collections.abc import Sequence
from pathlib import Path

from vtspeaker.corpus.trials import Trials
from vtspeaker.evaluation import sre10_tables
from vtspeaker.evaluation.markup import Table
from vtspeaker.evaluation.rows import Row
from vtspeaker.evaluation.tables import trial_counts
from vtspeaker.stages.outcomes import About, Outcome
from vtspeaker.storage.records import read_record, read_records


def _best_combinations(
    about: About, trials: Trials, parts: Sequence[str], path: Path
) -> list[Table]:
    minima = {
        about.condition_name(condition, trials, label): costs
        for condition, record in enumerate(read_records(path))
        for label, costs in enumerate(record["costs"])
    }
    return sre10_tables.best_combinations(parts, read_record(path)["members"], minima, about.corpus)


def tables_of_fusions(
    about: About,
    trials: Trials,
    outcomes: Sequence[Outcome],
    rows: Sequence[Row],
    word_errors: list[list[Path]],
) -> dict[str, list[Table]]:
    """By the stems of their files."""
    tables, corpus = {}, about.corpus
    if parts := {outcome.system: outcome.parts for outcome in outcomes if outcome.parts}:
        tables["sre10_table1"] = [trial_counts(rows, f"Table 1. Trials on {corpus}")]
        tables["sre10_table2"] = sre10_tables.costs(rows, list(parts), corpus)
        tables["sre10_table2"].append(sre10_tables.gains(rows, parts, corpus))
        tables["sre10_figure1"] = [
            table
            for outcome in outcomes
            if outcome.combinations
            for table in _best_combinations(about, trials, outcome.parts, outcome.combinations)
        ]
    if word_errors:
        counts = {
            condition.name: [(int(r["errors"]), int(r["words"])) for r in map(read_record, sides)]
            for condition, sides in zip(about.conditions, word_errors, strict=True)
        }
        tables["word_errors"] = [sre10_tables.word_errors(counts, corpus)]
    return tables
