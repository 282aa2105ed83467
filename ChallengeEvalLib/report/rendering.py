"""Fills in the templates. Everything that goes into one is escaped, and an unknown name is an error."""

import base64
import functools
import re
from pathlib import Path

import jinja2
import jinja2.ext

from ..analysis.cautions import cases_needing_a_look, table_cautions
from ..analysis.outlier_reasons import REASONS
from ..analysis.presence import unknown_regions
from ..analysis.samples import OVERALL
from ..base.names import counted, first_names, ordinal
from ..base.palette import PREDICTION_HEX, REFERENCE_HEX
from ..protocols.acceptance import limits_of
from ..protocols.protocol import MEAN_THEN_RANK
from ..results.acceptance import check_region
from ..results.lesions import MOST_SHOWN, lesion_counts, lesions_worst_first
from ..results.record import OBSERVER
from ..results.wording import error_in_words, headline, position_in_words, telling_place, volume_in_words
from . import file_names, method
from .case_rows import failing_regions
from .lesion_method import POOLED_LESIONS
from .lesion_tables import RATE_COLUMNS, SENSITIVITY_COLUMN, size_classes, size_title
from .numbers import SCORE_COLUMN, column, definition, presence_rows, rank_range, tally
from .shortening import (
    LONGEST_MESSAGE,
    MOST_TEAMS_SHOWN,
    in_even_groups,
    lesion_title,
    listed_regions,
    most_listed_lesions,
    most_listed_regions,
    region_title,
    shortened,
)

_TEMPLATE_FOLDER = Path(__file__).parent / "templates"
_INDENTATION = re.compile(r"^ +", re.MULTILINE)


def render(template: str, /, **context: object) -> str:
    """The page that a file in `templates/` gives with these variables."""
    return _environment().get_template(template).render(context)


def _as_address(svg: str) -> str:
    """An address that holds the figure, so that the page needs no other file."""
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


class _Unindented(jinja2.ext.Extension):
    """The HTML templates are indented for their readers. A page of many thousand rows does without that."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if name is not None and name.endswith(".html"):
            return _INDENTATION.sub("", source)
        return source


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_FOLDER),
        extensions=[_Unindented],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        as_address=_as_address,
        in_even_groups=in_even_groups,
        region_title=region_title,
        shortened=shortened,
    )
    environment.tests.update(startingwith=str.startswith)
    environment.globals.update(
        cases_needing_a_look=cases_needing_a_look,
        check_region=check_region,
        column_of=column,
        counted=counted,
        definition=definition,
        error_in_words=error_in_words,
        failing_regions=failing_regions,
        file_names=file_names,
        first_names=first_names,
        headline=headline,
        lesion_counts=lesion_counts,
        lesion_title=lesion_title,
        lesions_worst_first=lesions_worst_first,
        limits_of=limits_of,
        listed_regions=listed_regions,
        method=method,
        most_listed_lesions=most_listed_lesions,
        most_listed_regions=most_listed_regions,
        ordinal=ordinal,
        position_in_words=position_in_words,
        presence_rows=presence_rows,
        rank_range=rank_range,
        size_classes=size_classes,
        size_title=size_title,
        table_cautions=table_cautions,
        tally=tally,
        telling_place=telling_place,
        unknown_regions=unknown_regions,
        volume_in_words=volume_in_words,
        LONGEST_MESSAGE=LONGEST_MESSAGE,
        MEAN_THEN_RANK=MEAN_THEN_RANK,
        MOST_SHOWN=MOST_SHOWN,
        MOST_TEAMS_SHOWN=MOST_TEAMS_SHOWN,
        OBSERVER=OBSERVER,
        OVERALL=OVERALL,
        POOLED_LESIONS=POOLED_LESIONS,
        PREDICTION_HEX=PREDICTION_HEX,
        RATE_COLUMNS=RATE_COLUMNS,
        REASONS=REASONS,
        REFERENCE_HEX=REFERENCE_HEX,
        SCORE_COLUMN=SCORE_COLUMN,
        SENSITIVITY_COLUMN=SENSITIVITY_COLUMN,
    )
    return environment
