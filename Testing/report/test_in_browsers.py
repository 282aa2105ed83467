"""The pages as people use them: by mouse and keyboard, on a phone, and on paper."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.demo import make_demo
from ChallengeEvalLib.metrics.catalogue import METRICS
from support.cases import save, table

DISCS = ("L5-S1", "L4-L5", "L3-L4", "L2-L3", "L1-L2", "T12-L1", "T11-T12")
CASE_NAMES = "#case-table tbody td:nth-child(1)"
CASE_TEAMS = "#case-table tbody td:nth-child(2)"
CASE_DICES = "#case-table tbody td:nth-child(3)"
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="no pdftotext")


@pytest.fixture
def spine(shared_demo):
    return shared_demo / "spine/results/report.html"


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brain")
    make_demo("brain", folder, cases=2)
    return folder / "brain/results/report.html"


@pytest.fixture(scope="module")
def wide_results(tmp_path_factory):
    """Nine teams with long names, nine labels, and every metric that needs no lesions."""
    folder = tmp_path_factory.mktemp("wide")
    labels = np.pad(np.arange(1, 10, dtype=np.uint8).repeat(4) * np.ones((4, 4, 1), np.uint8), 4)
    for case in ("first_case_with_a_rather_long_identifier", "second"):
        save(folder / f"reference/{case}.nii", labels)
        for number in range(9):
            team = f"University_Hospital_Imaging_Lab_model_{number}"
            save(folder / f"teams/{team}/{case}.nii", np.roll(labels, 1 + number % 3, axis=number % 2))
    details = [
        f"{team.name}{',Universitätsklinikum_Musterstadt' * 4}" for team in (folder / "teams").iterdir()
    ]
    (folder / "teams.csv").write_text("\n".join(["team,Place,Method,Paper,Code", *details]), encoding="utf-8")
    metrics = [key for key, metric in METRICS.items() if not metric.needs_lesions]
    ce.evaluate(
        folder / "reference",
        submissions=folder / "teams",
        teams=folder / "teams.csv",
        metrics=metrics,
        feedback="cases",
        out=folder / "out",
    )
    return folder / "out"


def printed_text(browser):
    browser.print(Path("page.pdf"))
    return subprocess.run(["pdftotext", "-layout", "page.pdf", "-"], capture_output=True, text=True).stdout


def test_the_first_screen_has_the_result_and_the_leaderboard(spine, browser):
    browser.open(spine, width=1366, height=768)
    [summary] = browser.texts("#summary")
    assert summary.startswith("Aster ranks first of 5 teams.")
    assert "Birch is last because of one missing file (Spine07)" in summary
    assert (
        browser.value("document.querySelector('#leaderboard tbody tr').getBoundingClientRect().bottom") < 768
    )


def test_the_table_of_cases_sorts_by_keyboard(spine, browser):
    browser.open(spine)
    browser.focus("#case-filters [name=kind]")
    for _ in range(5):
        if browser.value("document.activeElement.textContent") != "Dice":
            browser.press("Tab")
    browser.press("Enter", " ")
    dices = list(map(float, browser.texts(CASE_DICES)))
    assert dices == sorted(dices, reverse=True)
    assert dices[0] > 0.9  # which was not among the rows that showed before
    assert browser.value("document.activeElement.parentNode.ariaSort") == "descending"


def test_the_table_of_cases_filters_by_words_team_and_kind(spine, browser):
    browser.open(spine)
    browser.click("#case-filters [name=words]")
    browser.press(*"spine07 south")
    assert browser.texts(CASE_NAMES) == []
    browser.press(*["Backspace"] * 5, *"north")
    assert browser.texts(CASE_NAMES) == ["Spine07"] * 5
    browser.press("Tab", "Tab", "Down", "Down")
    assert browser.texts(CASE_TEAMS) == ["Birch"]
    assert browser.texts("#case-count") == ["1 of 50 rows"]
    browser.focus("#case-filters [name=team]")
    browser.press("Down")
    assert browser.texts(CASE_TEAMS) == []


def test_further_rows_show_on_request(spine, browser):
    browser.open(spine)
    assert len(browser.texts(CASE_NAMES)) == 25
    browser.click("#more-cases")
    assert len(browser.texts(CASE_NAMES)) == 50
    assert browser.texts("#more-cases") == []


def test_the_link_to_all_outliers_sets_the_filter(spine, browser):
    browser.open(spine)
    browser.click("a[data-kind=outlier]")
    assert len(browser.texts(CASE_NAMES)) == len(table(spine.with_name("outliers.csv")))


def test_a_case_opens_and_the_arrow_keys_follow_the_table(spine, browser):
    browser.open(spine)
    rows = list(zip(browser.texts(CASE_TEAMS), browser.texts(CASE_NAMES), strict=True))
    browser.focus("#case-table tbody a")
    browser.press("Enter")
    for team, case in rows[:3]:
        assert browser.texts("dialog h3")[0].startswith(f"{team} on {case}: ")
        browser.press("Right")
    browser.press(*["Left"] * 5)
    assert browser.texts("dialog .controls span") == ["1 of 50"]
    browser.press("Escape")
    assert browser.texts("dialog") == []
    assert browser.value("document.activeElement.textContent") == rows[0][1]


def test_the_address_of_an_open_case_opens_it_again(spine, browser):
    browser.open(spine)
    browser.click(".cards .card:nth-child(3) a")
    [title] = browser.texts("dialog h3")
    assert title == "Dahlia on Spine02: L4-L5 missed"
    browser.open(spine, anchor=browser.value("location.hash"))
    assert browser.texts("dialog h3") == [title]


def test_a_link_into_a_closed_section_opens_it(spine, browser):
    browser.open(spine)
    assert browser.texts("#regions-asd_mm td") == []
    browser.open(spine, anchor="#regions-asd_mm")
    assert "T11-T12" in browser.texts("#regions-asd_mm td")
    browser.value("location.hash = '#finding-flipped'")
    assert "Elder" in browser.texts("#finding-flipped td")


def test_a_lesions_row_leads_to_its_picture(brain, browser):
    browser.open(brain)
    browser.click("#case-table tbody a")
    browser.click("dialog .lesions tr:nth-child(2) a")
    [title] = browser.texts("dialog .lesions tr:nth-child(2) a")
    assert browser.texts("dialog figure:target figcaption")[0].startswith(title)


def test_an_outliers_slices_step_by_key_and_its_outlines_hide(spine, browser):
    shown = """[...document.querySelectorAll(".cards .card:first-child .section")]
        .filter((section) => getComputedStyle(section).display !== "none")"""
    image = f"{shown}.map((section) => section.querySelector('image').href.baseVal)"
    outlines = f"getComputedStyle({shown}[0].querySelector('.outlines')).display"
    browser.open(spine)
    [through_error] = browser.value(image)
    browser.focus(".cards [type=range]")
    browser.press("Right", "Right")
    [beside] = browser.value(image)
    assert beside != through_error
    assert browser.texts(".cards output")[0] == "+4.0 mm"
    assert browser.value(outlines) != "none"
    browser.press("Tab", " ")
    assert browser.value(outlines) == "none"


def test_no_page_is_wider_than_a_phone(shared_demo, brain, wide_results, browser):
    pages = [*shared_demo.glob("*/results/report.html"), brain, wide_results / "report.html"]
    pages += [shared_demo / "spine/results/team-reports/Birch.html", min(wide_results.glob("team-reports/*"))]
    for page in pages:
        browser.open(page, width=390)
        browser.value("document.querySelectorAll('details').forEach((section) => (section.open = true))")
        assert browser.value("document.documentElement.scrollWidth") <= 390, page


def test_on_a_phone_plots_keep_their_size_and_text_has_the_whole_width(spine, browser):
    browser.open(spine, width=390)
    scales = browser.value("[...document.images].map((image) => image.width / image.naturalWidth)")
    assert min(scales) > 0.9
    assert (
        min(browser.value("[...document.querySelectorAll('.card > div')].map((text) => text.offsetWidth)"))
        > 300
    )


@needs_poppler
def test_paper_has_closed_sections_and_every_disc_and_case(spine, browser):
    browser.open(spine)
    text = printed_text(browser)
    for row in table(spine.with_name("summary.csv")):
        if row["region"] in DISCS and row["metric"] == "asd_mm":  # a section that is closed on screen
            assert re.search(rf"{row['region']} .* {float(row['mean']):.2f}\b", text), row
    assert len(set(re.findall(r"^\s*(Spine\d\d) +(\w+) +\d", text, re.MULTILINE))) == 50
    for sheet in text.split("\f"):
        if re.search(r"^\s*Spine\d\d +\w+ +\d", sheet, re.MULTILINE):
            assert "Worst error" in sheet
    assert browser.texts("#regions-asd_mm td") == []


@needs_poppler
def test_paper_loses_no_column_of_many_teams_and_metrics(wide_results, browser):
    team_page = min(wide_results.glob("team-reports/*"))
    for page in (wide_results / "report.html", team_page):
        browser.open(page)
        browser.value("document.querySelectorAll('details').forEach((section) => (section.open = true))")
        cells = browser.value(
            "[...document.querySelectorAll('td.n')].map((cell) => cell.firstChild.textContent)"
        )
        on_screen = Counter(cell.split()[0] for cell in cells)
        assert on_screen.total() > 100
        assert on_screen - Counter(printed_text(browser).split()) == Counter(), page


@needs_poppler
def test_an_open_case_is_printed_alone(spine, browser):
    browser.open(spine)
    browser.click(".cards .card:nth-child(3) a")
    text = printed_text(browser)
    assert "Dahlia on Spine02" in text
    assert "T11-T12" in text
    assert "Aster" not in text
