"""What users have stored must open whole in every later release. Add samples here; never change one."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.review.verdicts import VerdictLog
from support.cases import command, table

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"


def holds(loaded, stored):
    """Whether every stored value is still there. Later releases may add more."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


def with_keys_of_format_2(protocol):
    """A protocol of format 1, with each value where it is now."""
    protocol["modalities"] = protocol["display"].pop("modalities")
    return protocol | {"format_version": 2}


def as_json(record):
    return json.loads(json.dumps(record, default=vars))


def test_results_of_format_1_open_whole():
    stored = json.loads((VERSION_1 / "results.json").read_bytes())
    stored |= {"format_version": 2, "protocol": with_keys_of_format_2(stored["protocol"])}
    assert holds(as_json(ce.load_results(VERSION_1)), stored)


def test_results_of_format_2_open_whole():
    assert holds(as_json(ce.load_results(VERSION_2)), json.loads((VERSION_2 / "results.json").read_bytes()))


def standings(path):
    return [(row["rank"], row["team"], round(float(row["score"]), 9)) for row in table(path)]


@pytest.mark.parametrize("folder", [VERSION_1, VERSION_2], ids=lambda folder: folder.name)
def test_results_rank_as_they_did(folder):
    assert command("rank", folder, "--out", "out") == 0
    assert standings("out/leaderboard.csv") == standings(folder / "leaderboard.csv")


def test_a_new_decision_keeps_those_of_format_1():
    folder = shutil.copytree(VERSION_1, Path("copy"))
    before = ce.load_results(folder)
    assert before.decisions
    assert command("decide", folder, "--keep", before.cases[0].case, "--reason", "checked") == 0
    assert ce.load_results(folder).decisions[:-1] == before.decisions
    assert len(VerdictLog(folder).latest()) == 2


def test_verdicts_open_whole():
    [path] = (VERSION_1 / "verdicts").iterdir()
    loaded = [vars(verdict) for verdict in VerdictLog(VERSION_1).latest().values()]
    assert holds(loaded, [json.loads(line) for line in path.read_bytes().splitlines()])


def test_a_protocol_file_of_format_1_opens_whole():
    stored = tomllib.loads((VERSION_1 / "protocol.toml").read_text(encoding="utf-8"))
    assert holds(as_json(ce.load_protocol(VERSION_1 / "protocol.toml")), with_keys_of_format_2(stored))


def test_a_protocol_file_of_format_2_opens_whole():
    stored = tomllib.loads((VERSION_2 / "protocol.toml").read_text(encoding="utf-8"))
    assert holds(as_json(ce.load_protocol(VERSION_2 / "protocol.toml")), stored)


def test_a_line_cut_by_a_crash_is_passed_over_but_other_damage_is_named():
    [path] = (shutil.copytree(VERSION_1, Path("copy")) / "verdicts").iterdir()
    path.write_bytes(path.read_bytes() + b'{"format_version": 1, "ti')
    assert len(VerdictLog(Path("copy")).latest()) == 2
    path.write_bytes(path.read_bytes() + b"\n")
    with pytest.raises(ce.ChallengeEvalError, match="line 3"):
        VerdictLog(Path("copy")).latest()


def test_a_newer_format_asks_for_an_upgrade():
    Path("results.json").write_text('{"format_version": 99}')
    with pytest.raises(ce.ChallengeEvalError, match="Upgrade"):
        ce.load_results(".")
