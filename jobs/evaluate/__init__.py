"""`levelmill evaluate`: scores of one or more systems' outputs, beside those of copying the source."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from ...corpus.store import Run
from ...metrics.metric import Metric, Sample
from ...metrics.totals import RESAMPLES, Score, Totals
from ...rules.errors import Outage, UsageError
from ..progress import show_progress
from .metrics import FAMILIES, Family, Need, Scorers, Scoring, choose_metrics
from .outputs import Census, Outputs, Undelivered, read_gold
from .rows import is_run

_BATCH_ROWS = 128


@dataclass(frozen=True, slots=True)
class Measured:
    overall: Score
    by_gap: Mapping[int, Score]
    signature: str


@dataclass(frozen=True, slots=True)
class System:
    name: str
    census: Census
    scores: Mapping[str, Measured]
    copy: Mapping[str, Measured]
    """What handing back each source unchanged would score on the same rows."""


@dataclass(frozen=True, slots=True)
class Evaluation:
    systems: Sequence[System]
    undelivered: Undelivered
    method: str
    """How the intervals and the gaps were found."""
    notes: Sequence[str]
    incomplete: bool
    """A metric that was asked for by name has no score."""


def evaluate(
    urls: Sequence[str], scoring: Scoring, gold: str | None = None, undelivered: Undelivered | None = None
) -> Evaluation:
    if len(set(urls)) < len(urls):
        raise UsageError("the same file was given twice")
    gold_rows = read_gold(gold) if gold else None
    counted = [
        (outputs, outputs.census()) for outputs in (Outputs(url, gold_rows, undelivered) for url in urls)
    ]
    censuses = [census for _, census in counted]
    names = choose_metrics(scoring, _available(censuses))
    policy = undelivered or Undelivered.SOURCE
    notes = [note for outputs, census in counted for note in _notes(outputs.url, census, policy, scoring)]
    if len({census.test_set for census in censuses}) > 1:
        notes.append("These files were scored on different rows, so their scores do not compare.")
    with show_progress(sum(census.scored for census in censuses)) as on_progress:
        panel = _Panel(scoring, names, on_progress)
        systems = [panel.judge(outputs, census) for outputs, census in counted]
    if (model := panel.scorers.meaningbert_model) and model.truncated:
        notes.append(
            f"MeaningBERT read only the start of {model.truncated:,} long pairs, as in TSAR's script."
        )
    notes += [f"{group} has no score. {error}" for group, error in panel.unloaded.items()]
    rater = panel.scorers.source_rater
    method = f"bootstrap:poisson|n:{RESAMPLES}|seed:{scoring.seed}|gap:{rater[1] if rater else 'source_cefr'}"
    return Evaluation(systems, policy, method, notes, bool(scoring.metrics and panel.unloaded))


class _Panel:
    """The chosen metrics with their models loaded."""

    def __init__(self, scoring: Scoring, names: set[str], on_progress: Callable[[int], None]) -> None:
        self.scorers = Scorers(scoring)
        self._metrics: dict[Family, Metric] = {}
        self.unloaded: dict[str, UsageError | Outage] = {}
        for family in (family for family in FAMILIES if names & set(family.names)):
            try:
                self._metrics[family] = family.load(self.scorers)
            except (UsageError, Outage) as error:
                self.unloaded[family.group] = error
        if not self._metrics:
            raise next(iter(self.unloaded.values()))
        self._names, self._seed = names, scoring.seed
        self._on_progress, self._done = on_progress, 0
        self._copies: dict[int, dict[str, Measured]] = {}

    def judge(self, outputs: Outputs, census: Census) -> System:
        own = self._totals()
        copy = {} if census.test_set in self._copies else self._totals()
        for batch in self._batches(outputs.samples(Census())):
            for family in self._metrics:
                fit = [sample for sample in batch if family.need.met_by(sample)]
                own[family].add(fit)
                if copy:
                    copy[family].add([replace(sample, simplified=sample.original) for sample in fit])
            self._done += len(batch)
            self._on_progress(self._done)
        if copy:
            self._copies[census.test_set] = self._measured(copy)
        return System(outputs.url, census, self._measured(own), self._copies[census.test_set])

    def _totals(self) -> dict[Family, Totals]:
        return {family: Totals(metric, self._seed) for family, metric in self._metrics.items()}

    def _batches(self, samples: Iterator[Sample]) -> Iterator[list[Sample]]:
        while batch := list(islice(samples, _BATCH_ROWS)):
            if self.scorers.source_rater:
                levels = self.scorers.source_rater[0]([sample.original for sample in batch])
                batch = [replace(each, source_level=level) for each, level in zip(batch, levels, strict=True)]
            yield batch

    def _measured(self, totals: Mapping[Family, Totals]) -> dict[str, Measured]:
        measured = {}
        for family, sums in totals.items():
            overall, by_gap = sums.overall(), sums.by_gap()
            for place, name in enumerate(family.names):
                gaps = {gap: scores[place] for gap, scores in by_gap.items()}
                measured[name] = Measured(overall[place], gaps, self._metrics[family].signature)
        return {name: each for name, each in measured.items() if name in self._names}


def _available(censuses: Sequence[Census]) -> set[Need]:
    held = {
        Need.SOURCE: True,
        Need.REFERENCES: all(census.with_references for census in censuses),
        Need.TARGET: all(census.with_target for census in censuses),
    }
    return {need for need, met in held.items() if met}


def _notes(url: str, census: Census, policy: Undelivered, scoring: Scoring) -> Iterator[str]:
    fate = {
        Undelivered.SOURCE: "are scored as their source text",
        Undelivered.EMPTY: "are scored as empty",
        Undelivered.OMIT: "are left out",
    }[policy]
    counts = {
        f"have no output and {fate} (--undelivered)": census.undelivered,
        "have a blank output and are scored as they are": census.blank,
        "have no source text and are left out": census.sourceless,
        "have no reference and are left out of the metrics that need one": census.scored
        - census.with_references,
        "have no target_cefr and are left out of the level scores": census.with_target
        and census.scored - census.with_target,
    }
    yield from (
        f"{url}: {count:,} of {census.rows:,} rows {what}." for what, count in counts.items() if count
    )
    if scoring.language == "en" and 2 * census.cyrillic > census.scored:
        yield f"{url} is mostly Cyrillic but was scored as English; pass --language kk."
    if is_run(url) and not Run(url).finished():
        yield f"{url} is not finished, so these are only the rows done so far."
