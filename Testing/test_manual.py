"""The manual is complete, its links hold, and its examples do what it says."""

import ast
import doctest
import importlib.util
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.metrics.catalogue import METRICS
from ChallengeEvalLib.protocols.loading import preset_names
from support.cases import box, command, moved, save, table
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# Every example exits with 0, except one that scores all teams of the spine demo: Birch left out a case.
ALL_SPINE_TEAMS = "challenge-eval-demo/spine/submissions"
BIRCHS_MISSING_FILE = "error [prediction-missing] Birch/Spine07"


def text_of(page):
    return page.read_text(encoding="utf-8")


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


def documented_commands(page):
    """The arguments of each command that the page gives to `challenge-eval`, or to its script in Slicer."""
    script = "".join(code_blocks(page, "sh")).replace("\\\n", " ")
    commands = []
    for line in script.splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["challenge-eval"]:
            commands.append(words[1:])
        elif "Resources/Scripts/challenge_eval.py" in words:
            commands.append(words[words.index("--") + 1 :])
    return commands


def can_run_here(arguments):
    if arguments[0] == "scene":
        return importlib.util.find_spec("slicer") is not None
    return arguments[0] != "run"  # which needs a container engine, and an entrant's image


def without_cluster(arguments):
    """The page's cluster does not exist, and the status is the same without one."""
    if "--scheduler" not in arguments:
        return arguments
    position = arguments.index("--scheduler")
    return arguments[:position] + arguments[position + 2 :]


def run_statement(statement, namespace):
    """As at Python's prompt, where an expression prints its value."""
    exec(compile(ast.Interactive([statement]), "example", "single"), namespace)


def comment_below(statement, example):
    """What the page shows as a statement's output: the comment lines that directly follow it."""
    shown = ""
    for line in example.splitlines()[statement.end_lineno :]:
        if not line.startswith("# "):
            break
        shown += line.removeprefix("# ") + "\n"
    return shown


def on_each_page(has_something_to_check):
    pages = [page for page in PAGES if has_something_to_check(page)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture
def demo_as_documented(demo):
    demo.rename("challenge-eval-demo")


def test_every_finding_is_listed_with_its_severity():
    page = text_of(ROOT / "docs/findings.md")
    listed = re.findall(r"^\| `([a-z-]+)` \| (\w+) \|", page, re.MULTILINE)
    assert sorted(listed) == sorted(code.value for code in Code)


def test_every_metric_is_listed():
    page = text_of(ROOT / "docs/metrics.md")
    for key in METRICS:
        assert f"`{key}`" in page


def test_every_preset_is_in_the_manual_and_in_the_help(capsys):
    command("evaluate", "--help")
    offered = re.findall(r"[\w-]+", re.sub(r"-\n +", "-", capsys.readouterr().out))
    for name in preset_names():
        assert f"`{name}`" in text_of(ROOT / "docs/protocols.md")
        assert name in offered


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text_of(page)):
        assert (page.parent / target).exists(), target


@on_each_page(lambda page: code_blocks(page, "toml"))
def test_example_protocols_load(page):
    for example in code_blocks(page, "toml"):
        Path("example.toml").write_text(example, encoding="utf-8")
        ce.load_protocol("example.toml")


@pytest.mark.parametrize("version", ["", "format_version = 1\n"])
def test_the_example_protocol_scores_plain_labels_under_its_names(version):
    example, *_ = code_blocks(ROOT / "docs/protocols.md", "toml")
    Path("example.toml").write_text(version + example, encoding="utf-8")
    tumour = 2 * np.roll(box(), 12, axis=2)
    save("reference/c1.nii.gz", box() + tumour)
    save("team/c1.nii.gz", moved() + tumour)

    inputs = "--reference", "reference", "--prediction", "team"
    status = command("evaluate", *inputs, "--protocol", "example.toml", "--out", "out", "--no-report")

    assert status == 0
    dice = {row["region"]: float(row["dice"]) for row in table("out/regions.csv")}
    assert dice == pytest.approx({"kidney": 5 / 6, "tumour": 1}, abs=1e-5)


def liver(*tumour_columns):
    """A box with a tumour of 24 mm³ at each of those columns."""
    voxels = box()
    for column in tumour_columns:
        voxels[6:8, 10:14, column : column + 4] = 2
    return voxels


def test_the_example_of_a_new_challenge_ranks_by_its_own_rules():
    """Both teams lead on one metric, and the one that finds both tumours wins the tie."""
    _, example, *_ = code_blocks(ROOT / "docs/protocols.md", "toml")
    Path("example.toml").write_text(example, encoding="utf-8")
    masks = {"reference": liver(9, 15), "teams/finder": liver(9, 15), "teams/outliner": liver(9)}
    masks["teams/finder"][10:16, 8:20, 8:20:4] = 1  # thin fins: much surface, and little volume
    for folder, mask in masks.items():
        save(f"{folder}/ill.nii.gz", mask)
        save(f"{folder}/healthy.nii.gz", liver())

    inputs = "--reference", "reference", "--submissions", "teams"
    assert command("evaluate", *inputs, "--protocol", "example.toml", "--out", "out", "--no-report") == 0

    standings = [(row["rank"], row["team"], row["rank_sum"]) for row in table("out/leaderboard.csv")]
    assert standings == [("1", "finder", "3"), ("2", "outliner", "3")]
    means = {(row["team"], row["region"], row["metric"]): row["mean"] for row in table("out/summary.csv")}
    assert float(means["outliner", "tumour", "lesion_dice"]) == (1 + 0.5) / 2


@on_each_page(documented_commands)
def test_commands_end_with_their_right_status(page, demo_as_documented, capsys):
    """In the page's order, since a later one may use what an earlier one wrote."""
    for arguments in documented_commands(page):
        if not can_run_here(arguments):
            continue
        status = command(*without_cluster(arguments))
        printed = capsys.readouterr()
        if ALL_SPINE_TEAMS in arguments:
            assert status == 1, (arguments, printed)
            assert BIRCHS_MISSING_FILE in printed.out
            assert "1 missing, 0 invalid, 0 excluded" in printed.out
        else:
            assert status == 0, (arguments, printed)


@on_each_page(lambda page: code_blocks(page, "python"))
def test_python_examples_give_what_their_comments_show(page, demo_as_documented, capsys):
    """Three dots stand for further digits. A statement without a comment below it must show nothing."""
    checker = doctest.OutputChecker()
    for example in code_blocks(page, "python"):
        namespace = {}
        for statement in ast.parse(example).body:
            run_statement(statement, namespace)
            printed = capsys.readouterr().out
            shown = comment_below(statement, example)
            is_as_shown = checker.check_output(shown, printed, doctest.ELLIPSIS)
            assert is_as_shown, f"{ast.unparse(statement)}\ngives\n{printed}but the page shows\n{shown}"
