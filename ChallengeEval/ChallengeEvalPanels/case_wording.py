"""The open case's headline, and the key to its colours."""

from ChallengeEvalLib.base.palette import PREDICTION_HEX, REFERENCE_HEX, TOO_LARGE_HEX, TOO_SMALL_HEX
from ChallengeEvalLib.results.acceptance import pair_passes
from ChallengeEvalLib.results.wording import headline
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.reader_nodes import DISPUTED_HEX
from ChallengeEvalLib.scene.worst_place import worst_place

_MOST_SQUARES = 3  # for one entry of the key


def case_headline(exhibit: Exhibit) -> str:
    """The title and the worst error. A blinded reviewer learns only if there is no measurement."""
    if exhibit.readers:
        is_told = exhibit.readers.summary and not exhibit.is_corrected  # it is of the masks as they came
        return f"{exhibit.title}: {exhibit.readers.summary}" if is_told else exhibit.title
    if exhibit.is_blind and exhibit.case.pair:
        return exhibit.title
    return f"{exhibit.title}: {_summary(exhibit)}"


def colour_key(exhibit: Exhibit, *, has_own_colours: bool) -> str:
    """One line of HTML. With `has_own_colours`, the prediction has a colour for each structure."""
    if exhibit.readers:
        return f"{_key_entry('disputed', [DISPUTED_HEX])} &nbsp; Click a name to judge or correct it."
    if has_own_colours:
        prediction_colours = list(exhibit.colours.values())[:_MOST_SQUARES]
    else:
        prediction_colours = [exhibit.team_colour or PREDICTION_HEX]
    entries = []
    if exhibit.case.reference:
        entries.append(_key_entry("reference", [REFERENCE_HEX]))
    entries.append(_key_entry("prediction", prediction_colours))
    if exhibit.case.measurement:
        entries.append(_key_entry("too large", [TOO_LARGE_HEX]))
        entries.append(_key_entry("too small", [TOO_SMALL_HEX]))
    return " &nbsp;".join(entries)


def _summary(exhibit: Exhibit) -> str:
    case = exhibit.case
    if case.pair is None:
        if case.prediction and not case.inputs.reference:
            return "no reference"
        return "it cannot be scored"
    place = worst_place(exhibit)
    summary = place.words if place and place.lesion else headline(case.pair)
    if case.pair.score is not None:
        summary += f" (score {case.pair.score:.1f})"
    passes = pair_passes(case.pair, case.protocol)
    if passes is None:
        return summary
    return f"{'passes' if passes else 'fails'} the limits; {summary}"


def _key_entry(name: str, colours: list[str]) -> str:
    squares = "".join(f'<span style="color:{colour}">■</span>' for colour in colours)
    return f"{squares}&nbsp;{name}"
