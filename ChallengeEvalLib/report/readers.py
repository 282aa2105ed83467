"""The tables and the words on several readers. They are for the organiser alone."""

from collections.abc import Callable, Iterator, Sequence

from ..analysis.evaluation import Evaluation
from ..analysis.reader_differences import Answer, ReaderDifference
from ..base.names import counted, first_names
from ..results.pairs import PAIRS_TABLE, ComparedRegion, pair_rows
from ..results.record import CaseRecord, Results
from ..results.wording import region_in_words
from .numbers import column
from .spreadsheets import Rows

DIFFERENCES_TABLE = "reader-differences.csv"
QUESTION = "Does a team differ from the readers more than they differ from each other?"
ANSWERS: dict[Answer, str] = {
    "more": "yes",
    "less": "no, less",
    "not shown": "not shown",
    "no interval": "cannot tell",
}
_CLAUSES: dict[Answer, str] = {
    "more": "differs from the readers more than they differ from each other",
    "less": "differs from the readers less than they differ from each other",
    "not shown": "is not shown to differ more or less than they do",
    "no interval": "has too few subjects, or too little spread, to tell",
}
_MOST_REGIONS_IN_A_SENTENCE = 8
_COMPARISON = (
    "In each case with two or more readers, a team's mean value against each reader, less the mean over each "
    "two readers in both orders, gave a paired difference. All masks were measured on the first reader's "
    "grid. Where no reader had drawn a region, the readers counted as agreeing perfectly. The 95 % interval "
    "of the mean difference is by subject, as that of a mean is. It holds for these readers, and is not "
    "adjusted for the number of comparisons."
)


def reader_tables(*, has_readers: bool) -> dict[str, Callable[[Evaluation], Rows]]:
    """By file name."""
    if not has_readers:
        return {}
    return {PAIRS_TABLE: _pair_rows, DIFFERENCES_TABLE: _difference_rows, "readers.csv": _reader_rows}


def answer_in_words(team: str, differences: Sequence[ReaderDifference]) -> list[str]:
    """A sentence for each answer that this team has in some region and metric."""
    of_team = [one for one in differences if one.team == team]
    has_several_regions = len({one.region for one in of_team}) > 1
    sentences = []
    for answer, clause in _CLAUSES.items():
        regions_by_metric: dict[str, list[str]] = {}
        for one in of_team:
            if one.answer == answer:
                regions_by_metric.setdefault(column(one.metric).title, []).append(region_in_words(one.region))
        places = []
        for title, regions in regions_by_metric.items():
            listed = first_names(regions, _MOST_REGIONS_IN_A_SENTENCE)
            places.append(f"{title} ({listed})" if has_several_regions else title)
        if places:
            sentences.append(f"{team} {clause} in {', '.join(places)}.")
    return sentences


def readers_method(results: Results) -> str:
    if not results.options.consensus:
        return f"The reference and the second observer were taken as two readers. {_COMPARISON}"
    readers = f"{counted(len(results.readers), 'reader')} ({', '.join(results.readers)})"
    sentences = [f"The reference was the consensus of {readers}."]
    incomplete = [case for case in results.counted_cases() if len(case.readers) < len(results.readers)]
    if incomplete:
        sentences.append(f"In {counted(len(incomplete), 'case')} it lacked a reader.")
    return " ".join([*sentences, _COMPARISON])


def _pair_rows(evaluation: Evaluation) -> Rows:
    cases = evaluation.results.counted_cases()
    return pair_rows(compared for case in cases for compared in _once_for_each_two(case))


def _once_for_each_two(case: CaseRecord) -> Iterator[ComparedRegion]:
    order = list(case.readers)
    for compared in case.between_readers:
        if order.index(compared.first) < order.index(compared.second):
            yield compared
    yield from case.against_readers


def _difference_rows(evaluation: Evaluation) -> Rows:
    yield (
        *("team", "region", "metric", "team_mean", "readers_mean", "mean_difference", "low", "high"),
        *("differs", "n", "subjects", "cases_with_penalties", "failures"),
    )
    for one in evaluation.reader_differences:
        low, high = one.interval or (None, None)
        yield (
            *(one.team, one.region, one.metric, one.team_mean, one.readers_mean, one.difference, low, high),
            *(one.answer, one.cases, one.subjects, one.cases_with_penalties, one.failures),
        )


def _reader_rows(evaluation: Evaluation) -> Rows:
    """Who has taken part in each case. STAPLE gives a reader a row for each region."""
    yield "case", "reader", "sha256", "region", "staple_sensitivity", "staple_specificity"
    for case in evaluation.results.counted_cases():
        for reader, sha256 in case.readers.items():
            ratings = [rating for rating in case.ratings if rating.reader == reader]
            for rating in ratings:
                yield case.case, reader, sha256, rating.region, rating.sensitivity, rating.specificity
            if not ratings:
                yield case.case, reader, sha256, None, None, None
