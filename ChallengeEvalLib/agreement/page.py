"""The report on a comparison of readers."""

from collections import defaultdict
from statistics import fmean

from ..report.numbers import column, mean_column
from ..report.rendering import render
from .colours import reader_hexes
from .record import AgreementRecord
from .running import ReaderAgreement
from .summary import ALL_READERS, MeanAgreement
from .triage import BETWEEN_CAMPS_DICE, ODD_MARGIN, ODD_RATIO, WITHIN_CAMP_DICE
from .wording import case_in_words, findings_to_show, reader_tallies, result_in_words

_MOST_ROWS = 200  # of a table. The CSV files have all


def agreement_page(agreement: ReaderAgreement) -> str:
    record = agreement.record
    rows: dict[tuple[str, str, str], dict[str, MeanAgreement]] = defaultdict(dict)
    for mean in agreement.summary:
        rows[mean.first, mean.second, mean.region][mean.metric] = mean
    return render(
        "agreement.html",
        record=record,
        sentences=result_in_words(record),
        pictures=agreement.pictures,
        colours=reader_hexes(record.readers),
        tallies=reader_tallies(record),
        staple=_mean_ratings(record),
        columns=list(map(mean_column, record.protocol.recorded_metrics)),
        dice=column("dice"),
        of_all=[(name, means) for name, means in rows.items() if name[0] == ALL_READERS],
        of_pairs=[(name, means) for name, means in rows.items() if name[0] != ALL_READERS],
        findings=findings_to_show(record),
        case_in_words=case_in_words,
        MOST_ROWS=_MOST_ROWS,
        BETWEEN_CAMPS_DICE=BETWEEN_CAMPS_DICE,
        WITHIN_CAMP_DICE=WITHIN_CAMP_DICE,
        ODD_MARGIN=ODD_MARGIN,
        ODD_RATIO=ODD_RATIO,
    )


def _mean_ratings(record: AgreementRecord) -> dict[str, tuple[float, float]]:
    """Each reader's sensitivity and specificity, over all cases and regions."""
    by_reader = defaultdict(list)
    for case in record.cases:
        for rating in case.ratings:
            by_reader[rating.reader].append(rating)
    means = {}
    for reader, ratings in by_reader.items():
        means[reader] = fmean(own.sensitivity for own in ratings), fmean(own.specificity for own in ratings)
    return means
