"""The Review tab's table: a row for each item of the worklist, with its Dice and its verdict."""

from typing import Any

from ChallengeEvalLib.base.names import counted
from ChallengeEvalLib.cases.case import PairInputs
from ChallengeEvalLib.results.acceptance import OUTCOMES
from ChallengeEvalLib.review.readers import ReadersSession
from ChallengeEvalLib.review.session import ReviewSession
from ChallengeEvalLib.review.verdicts import RATINGS

from .tables import fill_table, fit_columns, select_row, set_cell

_HEADINGS = ["Case", "Team", "Dice", "Verdict"]
_HEADINGS_WITH_LIMITS = ["Case", "Team", "Dice", "Limits", "Verdict"]
_READERS_HEADINGS = ["Case", "Differs", "Doubt", "Verdict"]
_BLINDED_HEADINGS = ["Case", "Verdict"]


class WorklistTable:
    """A row's number is the item's position in the session. A blinded table has no team and no scores."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def fill(self, session: ReviewSession) -> None:
        """Lists every item, and selects the open one."""
        headings = _HEADINGS_WITH_LIMITS if session.worklist.protocol.limits else _HEADINGS
        if isinstance(session, ReadersSession):
            headings = _READERS_HEADINGS
        if session.is_blind:
            headings = _BLINDED_HEADINGS
        rows = [_row(session, position) for position in range(len(session.items))]
        fill_table(self._table, headings, rows)
        self.select_open_item(session)

    def select_open_item(self, session: ReviewSession) -> None:
        select_row(self._table, session.position)

    def show_dice(self, session: ReviewSession) -> None:
        """Writes the Dice that is known so far. The rows stay where they are."""
        if session.is_blind:
            return
        for position in range(len(session.items)):
            self._show_scores(session, position)
        fit_columns(self._table)

    def show_open_dice(self, session: ReviewSession) -> None:
        """Writes the open item's Dice, which is gone if its prediction has changed."""
        if not (session.is_blind or isinstance(session, ReadersSession)):
            self._show_scores(session, session.position)

    def _show_scores(self, session: ReviewSession, position: int) -> None:
        for column, text in enumerate(_score_cells(session, position), start=_HEADINGS.index("Dice")):
            set_cell(self._table, position, column, text)

    def show_verdict(self, session: ReviewSession) -> None:
        """Writes the open item's verdict."""
        last_column = self._table.columnCount - 1
        verdict = _verdict_text(session, session.position)
        set_cell(self._table, session.position, last_column, verdict)


def _row(session: ReviewSession, position: int) -> list[str]:
    verdict = _verdict_text(session, position)
    if session.is_blind:
        return [session.title_at(position), verdict]
    item = session.items[position]
    if isinstance(session, ReadersSession):
        case = session.worklist.cases[item.case]
        return [item.case, case.odd_reader, "" if case.doubt is None else f"{case.doubt:.2f}", verdict]
    return [item.case, item.team, *_score_cells(session, position), verdict]


def _score_cells(session: ReviewSession, position: int) -> list[str]:
    cells = [_dice_text(session, position)]
    if session.worklist.protocol.limits:
        item = session.items[position]
        cells.append(OUTCOMES[session.worklist.passes.get((item.team, item.case))] or "")
    return cells


def _dice_text(session: ReviewSession, position: int) -> str:
    item = session.items[position]
    if item.reference is None:
        return "no reference"
    dice = session.worklist.dice.get((item.team, item.case))
    if dice is None:
        return ""
    return f"{dice:.3f}"


def _verdict_text(session: ReviewSession, position: int) -> str:
    """Of several readers, that on the consensus, and how many of them were judged or corrected."""
    item = session.items[position]
    parts = [verdict_text(session, item)]
    readers = [mask for mask in session.masks_at(position) if mask is not item]
    seen_count = sum(bool(verdict_text(session, mask)) for mask in readers)
    if seen_count:
        parts.append(counted(seen_count, "reader"))
    return "; ".join(filter(None, parts))


def verdict_text(session: ReviewSession, item: PairInputs) -> str:
    rating = RATINGS.get(session.verdict(item).rating, "")
    if not session.is_corrected(item):
        return rating
    if rating:
        return f"{rating}, corrected"
    return "Corrected"
