"""One reviewer going through one worklist."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..base.errors import ChallengeEvalError, InputError
from ..base.files import safe_name
from ..cases.case import PairInputs
from .corrections import has_correction
from .opening import OpenCase, open_pair
from .summary import write_summary
from .verdicts import FOLDER_NAME, Verdict, VerdictLog
from .worklist import Order, Worklist


class ReviewSession:
    def __init__(self, worklist: Worklist, reviewer: str, order: Order) -> None:
        if not reviewer.strip():
            raise ChallengeEvalError(
                "Enter your name and press Open. It keeps your verdicts apart from other reviewers'."
            )
        if not worklist.items:
            raise ChallengeEvalError(" ".join(["There is nothing to review.", *worklist.exceptions[:3]]))
        self.worklist, self.reviewer, self.is_blind = worklist, reviewer.strip(), order is Order.BLINDED
        self.order = order
        self.items = worklist.ordered(order, reviewer)
        self._log = VerdictLog(worklist.sources.review_folder)
        self._verdicts = self._log.latest()
        self._judged = {(verdict.team, verdict.case) for verdict in self._verdicts.values()}
        self._hashes: dict[tuple[str, str], str] = {}
        self._restarts_at_the_top = False
        self.position = next(self._unreviewed_positions(), 0)

    @property
    def item(self) -> PairInputs:
        return self.items[self.position]

    @property
    def title(self) -> str:
        return self.title_at(self.position)

    def title_at(self, position: int) -> str:
        item = self.items[position]
        return f"Case {position + 1}" if self.is_blind else item.title

    def correction_folder(self, item: PairInputs) -> Path:
        """Laid out as a submission, so that corrections can be scored as one."""
        folder = self.worklist.sources.review_folder
        return folder / "corrections" / safe_name(self.reviewer) / safe_name(item.team)

    def is_corrected(self, item: PairInputs) -> bool:
        return has_correction(item.case, self.correction_folder(item))

    def prepare_for_corrections(self) -> None:
        """Marks the review folder as ours, so that corrections in it are never taken for inputs."""
        (self.worklist.sources.review_folder / FOLDER_NAME).mkdir(parents=True, exist_ok=True)

    def reorder(self) -> None:
        """Sorts by the new scores. The open case stays open, and the next one is the worst unreviewed."""
        item, self.items = self.item, self.worklist.ordered(self.order, self.reviewer)
        self.position = self.items.index(item)
        self._restarts_at_the_top = self.order is Order.WORST_FIRST

    def neighbour(self, step: int) -> int | None:
        """The position of the next case for 1, or of the previous one for -1. None past either end."""
        position = self.position + step
        if step > 0 and self._restarts_at_the_top:
            others = (other for other in self._unreviewed_positions() if other != self.position)
            position = next(others, position)
        return position if 0 <= position < len(self.items) else None

    def open(self, position: int) -> OpenCase:
        item = self.items[position]
        self._hashes.pop((item.team, item.case), None)
        self._hash(item)  # now, since a verdict is on the file as it was shown
        case = open_pair(item, self.worklist.rules)
        self.position = position
        self._restarts_at_the_top = False
        return case

    def verdict(self, item: PairInputs, region: str = "") -> Verdict:
        """This reviewer's, with an empty rating if there is none yet."""
        known = (item.team, item.case) in self._judged
        blank = self._blank(item, region, self._hash(item) if known else "")
        return self._verdicts.get(blank.key, blank)

    def record(self, region: str, rating: str | None, comment: str) -> None:
        """On the open case. None keeps the rating that it has."""
        before = self.verdict(self.item, region)
        rating = before.rating if rating is None else rating
        if (rating, comment) != (before.rating, before.comment):
            verdict = replace(
                self._blank(self.item, region, self._hash(self.item)), rating=rating, comment=comment
            )
            self._log.add(verdict)
            self._verdicts[verdict.key] = verdict
            self._judged.add((verdict.team, verdict.case))

    def export(self, out: Path) -> None:
        """With the verdicts of every reviewer of this folder."""
        verdicts = list(self._log.latest().values())
        judged = {(verdict.team, verdict.case) for verdict in verdicts}
        current = {(i.team, i.case, self._hash(i)) for i in self.items if (i.team, i.case) in judged}
        write_summary(verdicts, current, out)

    def _unreviewed_positions(self) -> Iterator[int]:
        for position, item in enumerate(self.items):
            if not self.verdict(item).rating:
                yield position

    def _blank(self, item: PairInputs, region: str, sha256: str) -> Verdict:
        return Verdict(
            reviewer=self.reviewer,
            team=item.team,
            case=item.case,
            region=region,
            prediction_sha256=sha256,
            blinded=self.is_blind,
        )

    def _hash(self, item: PairInputs) -> str:
        if item.prediction and (item.team, item.case) not in self._hashes:
            with contextlib.suppress(InputError):
                self._hashes[item.team, item.case] = item.prediction.record().sha256
        return self._hashes.get((item.team, item.case), "")
