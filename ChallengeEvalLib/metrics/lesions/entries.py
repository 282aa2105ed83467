"""The catalogue's lesion-wise metrics. Each is a measurement also where a region is missed or spurious."""

from dataclasses import replace

from ..metric import PENALTY, Metric, description, lesion_error_count, share
from . import formulas

_FOUND = description(
    "lesion_tp",
    "Found lesions",
    "the number of reference lesions with a match",
    formulas.found_count,
    unit="",
)
_PANOPTIC_QUALITY = share(
    "panoptic_quality",
    "Panoptic quality",
    "the sum of the IoUs of lesions matched one to one, over TP + FP/2 + FN/2 (Kirillov et al. 2019)",
    formulas.panoptic_quality,
    needs_lesions=True,
)

LESION_METRICS = (
    share(
        "lesion_dice",
        "Lesion Dice",
        "the mean Dice of the lesions, with 0 for each missed or false one",
        formulas.dice,
        needs_lesions=True,
    ),
    Metric(
        key="lesion_hd95_mm",
        title="Lesion HD95",
        definition="the lesions' mean area-weighted HD95, with the penalty for each missed or false one",
        measure=formulas.hd95_mm,
        higher_is_better=False,
        perfect=0.0,
        failure=PENALTY,
        when_both_empty=0.0,
        needs_lesions=True,
        unit="mm",
        decimals=2,
    ),
    replace(_FOUND, needs_lesions=True, is_count=True),
    lesion_error_count(
        "lesion_fp", "False lesions", "the number of predicted lesions that match none", formulas.false_count
    ),
    lesion_error_count(
        "lesion_fn",
        "Missed lesions",
        "the number of reference lesions without a match",
        formulas.missed_count,
    ),
    share("lesion_f1", "Lesion F1", "2 TP / (2 TP + FP + FN), in lesions", formulas.f1, needs_lesions=True),
    share(
        "lesion_sensitivity",
        "Lesion sensitivity",
        "the share of the reference's lesions that are found",
        formulas.sensitivity,
        needs_reference=True,
        needs_lesions=True,
    ),
    share(
        "lesion_precision",
        "Lesion precision",
        "TP / (TP + FP), in lesions",
        formulas.precision,
        needs_lesions=True,
    ),
    lesion_error_count(
        "lesion_count_error",
        "Lesion count error",
        "the absolute difference between the two masks' numbers of lesions",
        formulas.count_error,
    ),
    replace(_PANOPTIC_QUALITY, when_both_empty=None),
)
