"""What a command prints about teams and readers."""

from ..analysis.evaluation import Evaluation
from ..report.numbers import column
from ..report.readers import ANSWERS, DIFFERENCES_TABLE, QUESTION, answer_in_words
from ..report.shortening import shortened
from .printing import MOST_ROWS, print_table, say


def print_reader_differences(evaluation: Evaluation) -> None:
    """A table, or each team's first answer in words where that would be long."""
    differences = evaluation.reader_differences
    if not differences:
        return
    say(QUESTION)
    if len(differences) > MOST_ROWS:
        for team in evaluation.teams:
            for sentence in answer_in_words(team, differences)[:1]:
                say(f"  {sentence}")
        say(f"{DIFFERENCES_TABLE} has each difference with its interval.")
        return
    rows = [["Team", "Region", "Metric", "With readers", "Readers", "Difference", "95 %", "n", "Answer"]]
    for one in differences:
        shown = column(one.metric)
        values = map(shown.text, (one.team_mean, one.readers_mean, one.difference))
        basis = shown.interval_text(one.interval), str(one.cases)
        rows.append([one.team, shortened(one.region), shown.heading, *values, *basis, ANSWERS[one.answer]])
    print_table(rows, left_aligned={0, 1, 2, len(rows[0]) - 1})
