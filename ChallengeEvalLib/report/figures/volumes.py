"""Bland-Altman plots of volume."""

import math

from ...analysis.volumes import VolumeAgreement
from ...results.wording import structure_title
from .drawing import BLUE, GREY, INK, MOST_VECTOR_POINTS, ORANGE, Plot, empty_plot, finished
from .labels import tick_labels

_HEIGHT_INCHES = 2.9
_DIGITS = 3
_MOST_DECIMALS = 6


def bland_altman(agreement: VolumeAgreement, team_label: str, region: str) -> Plot:
    """Each case's difference against its mean, with the bias and the limits of agreement."""
    assert agreement.limits_ml
    low, high = agreement.limits_ml
    decimals = _decimals((high - low) or abs(high))
    bias_text, low_text, high_text = (_volume(value, decimals) for value in (agreement.bias_ml, low, high))
    with empty_plot(_HEIGHT_INCHES) as (figure, axes):
        axes.axhline(0, color=GREY, linewidth=0.6)
        axes.plot(
            [case.mean_ml for case in agreement.cases],
            [case.difference_ml for case in agreement.cases],
            ".",
            markeredgewidth=0,
            markersize=7,
            color=BLUE,
            alpha=0.6,
            rasterized=len(agreement.cases) > MOST_VECTOR_POINTS,
        )
        axes.axhline(agreement.bias_ml, color=INK, linewidth=1, label=f"Bias {bias_text}")
        axes.axhline(
            low, color=ORANGE, linewidth=1, linestyle="--", label=f"Limits {low_text} to {high_text}"
        )
        axes.axhline(high, color=ORANGE, linewidth=1, linestyle="--")
        axes.set_xlabel("Mean of both volumes (mL)")
        axes.set_ylabel("Prediction − reference (mL)")
        figure.legend(loc="outside lower center", ncols=2, handlelength=1.6)
        [region_label] = tick_labels([structure_title(region)])
        return finished(figure, f"{team_label}, {region_label}")


def _decimals(range_ml: float) -> int:
    """As many as give the range between the limits three digits."""
    if range_ml <= 0:
        return 0
    decimals = _DIGITS - 1 - math.floor(math.log10(range_ml))
    return min(max(decimals, 0), _MOST_DECIMALS)


def _volume(volume_ml: float, decimals: int) -> str:
    return f"{volume_ml:z.{decimals}f}".replace("-", "−")
