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


def test_results_open_whole_and_rank_as_they_did():
    loaded = json.loads(json.dumps(ce.load_results(VERSION_1), default=vars))
    stored = json.loads((VERSION_1 / "results.json").read_bytes())
    assert holds(
        loaded, stored | {"format_version": 2, "protocol": with_keys_of_format_2(stored["protocol"])}
    )
    assert command("rank", VERSION_1, "--out", "out") == 0
    assert [(row["rank"], row["team"], float(row["score"])) for row in table("out/leaderboard.csv")] == [
        (row["rank"], row["team"], pytest.approx(float(row["score"])))
        for row in table(VERSION_1 / "leaderboard.csv")
    ]


def test_verdicts_open_whole():
    [path] = (VERSION_1 / "verdicts").iterdir()
    loaded = [vars(verdict) for verdict in VerdictLog(VERSION_1).latest().values()]
    assert holds(loaded, [json.loads(line) for line in path.read_bytes().splitlines()])


def test_a_protocol_file_opens_whole():
    loaded = json.loads(json.dumps(ce.load_protocol(VERSION_1 / "protocol.toml"), default=vars))
    stored = tomllib.loads((VERSION_1 / "protocol.toml").read_text(encoding="utf-8"))
    assert holds(loaded, with_keys_of_format_2(stored))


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
