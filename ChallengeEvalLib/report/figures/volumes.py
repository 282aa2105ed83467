"""Bland-Altman plots of volume."""

from ...analysis.volumes import VolumeAgreement
from ...results.wording import structure_title
from .drawing import BLUE, GREY, INK, MOST_VECTOR_POINTS, ORANGE, Plot, empty_plot, finished
from .labels import tick_labels

_HEIGHT_INCHES = 2.9
_LARGE_ML = 100  # from which decimals say nothing


def bland_altman(agreement: VolumeAgreement, team_label: str, region: str) -> Plot:
    """Each case's difference against its mean, with the bias and the limits of agreement."""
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
        axes.axhline(agreement.bias_ml, color=INK, linewidth=1, label=f"Bias {_volume(agreement.bias_ml)}")
        if agreement.limits_ml:
            low, high = agreement.limits_ml
            limits = f"Limits {_volume(low)} to {_volume(high)}"
            axes.axhline(low, color=ORANGE, linewidth=1, linestyle="--", label=limits)
            axes.axhline(high, color=ORANGE, linewidth=1, linestyle="--")
        axes.set_xlabel("Mean of both volumes (mL)")
        axes.set_ylabel("Prediction − reference (mL)")
        figure.legend(loc="outside lower center", ncols=2, handlelength=1.6)
        [region_label] = tick_labels([structure_title(region)])
        return finished(figure, f"{team_label}, {region_label}")


def _volume(volume_ml: float) -> str:
    text = f"{volume_ml:z.0f}" if abs(volume_ml) >= _LARGE_ML else f"{volume_ml:z.3g}"
    return text.replace("-", "−")
