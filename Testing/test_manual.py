"""The manual is complete, its links hold, and its commands run."""

import re
import shlex
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.metrics.catalogue import METRICS
from support.cases import command
from support.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_every_finding_and_metric_is_listed():
    listed = re.findall(
        r"^\| `([a-z-]+)` \| (\w+) \|", (ROOT / "docs/findings.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert sorted(listed) == sorted(code.value for code in Code)
    page = (ROOT / "docs/protocols.md").read_text(encoding="utf-8")
    assert [key for key in METRICS if f"`{key}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere_and_examples_run(page, demo):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
    demo.rename("challenge-eval-demo")
    for text in blocks(page, "toml"):
        Path("example.toml").write_text(text, encoding="utf-8")
        ce.load_protocol("example.toml")
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if (
            words[:1] == ["challenge-eval"]
            and words[1] not in ("demo", "run", "scene")
            and "--scheduler" not in words
        ):
            assert command(*words[1:]) in (0, 1), line
    for code in blocks(page, "python"):
        exec(code, {})
