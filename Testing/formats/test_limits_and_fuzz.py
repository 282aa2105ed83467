import contextlib
import random
import struct
import sys
import zipfile
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.long_table import read_scoreboards
from ChallengeEvalLib.base import limits
from ChallengeEvalLib.batch.running import run_study
from ChallengeEvalLib.batch.workers import local_workers
from ChallengeEvalLib.cases.study import find_study
from ChallengeEvalLib.cases.teams import name_teams
from ChallengeEvalLib.scoring.rules import ScoringRules
from support.cases import box, codes, moved, pack, run_python, save, table
from support.data import ROOT

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from ChallengeEvalLib.cli import main
sys.exit(main("evaluate --reference reference --submissions teams --out out --no-report --jobs 1".split()))
"""
WORDS = [
    "0",
    "-1",
    "nan",
    "inf",
    "1e999",
    "99999999999999999999",
    "",
    "[]",
    "{}",
    '"x"',
    "true",
    "\0",
    "é",
    "(",
    "1,5",
]


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_input_past_a_limit_is_refused_under_a_memory_and_time_cap():
    save("reference/c.nii", box())
    for team, extension in (("mha", ".mha"), ("nrrd", ".nrrd")):
        path = save(f"teams/{team}/c{extension}", box())
        path.write_bytes(path.read_bytes().replace(b"32 32 16", b"9000 9000 9000"))
    for team, size in (("nifti", (9000, 9000, 9000)), ("within", (1024, 1024, 2000))):
        path = save(f"teams/{team}/c.nii", box())
        path.write_bytes(path.read_bytes()[:42] + struct.pack("<3h", *size) + path.read_bytes()[48:])
    save("teams/resampled/c.mha", box(), spacing=(5000.1, 5000, 5000), origin=(-60000, -60000, -30000))
    pack("teams/entries.zip", dict.fromkeys(map(str, range(limits.MAX_ENTRIES + 1)), ""))
    with zipfile.ZipFile("teams/size.zip", "w") as archive:
        archive.writestr("c.nii", "")
        archive.getinfo("c.nii").file_size = limits.MAX_ARCHIVE_BYTES + 1
    status, output = run_python("-c", CAPPED, env={"OPENBLAS_NUM_THREADS": "1"})
    errors = {row["team"]: row["code"] for row in table("out/findings.csv") if row["severity"] == "error"}
    refused = dict.fromkeys(("mha", "nrrd", "nifti", "resampled", "entries", "size"), "limit-exceeded")
    assert (status, errors) == (1, refused | {"within": "data-size-mismatch"}), output


def mutated(rng, data, span):
    """A few bytes or words changed within the first `span` bytes."""
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(min(span, len(data)))
        if rng.random() < 0.5:
            data[at] = rng.choice([0, 1, 127, 128, 255, rng.randrange(256)])
        else:
            data[at : at + rng.randint(0, 6)] = rng.choice(WORDS).encode()
    return bytes(data)


@pytest.mark.parametrize("extension", [".nii", ".mha", ".mhd", ".nrrd", ".zip"])
def test_a_harmed_header_is_only_ever_its_teams_fault(extension):
    rng = random.Random(extension)
    save("reference/c.nii", box()[3:11, 6:22, 6:22])
    original = save(f"c{extension.replace('.zip', '.mha')}", moved()[3:11, 6:22, 6:22])
    original = pack("c.zip", {"c.mha": original}) if extension == ".zip" else original
    for team in range(250):
        target = Path(f"teams/{team}.zip" if extension == ".zip" else f"teams/{team}/c{extension}")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(mutated(rng, original.read_bytes(), 600 if extension == ".zip" else 350))
        if extension == ".mhd":
            target.with_suffix(".raw").write_bytes(Path("c.raw").read_bytes())
    protocol = ce.load_protocol("labels")
    results = run_study(
        find_study(Path("reference").resolve(), name_teams([], "teams", []), protocol.modalities),
        ScoringRules(protocol=protocol),
        local_workers(1),
    )
    assert results.cases[0].findings == ()
    assert results.counts["invalid"] > 50


def test_a_harmed_protocol_raises_only_the_librarys_errors():
    rng, loaded = random.Random(0), 0
    paths = save("a.nii", box()), save("b.nii", moved())
    for preset in sorted((ROOT / "ChallengeEvalLib/protocols/presets").iterdir()) * 150:
        lines = preset.read_text(encoding="utf-8").splitlines()
        at = rng.randrange(len(lines))
        lines[at] = rng.choice([f"{lines[at].partition('=')[0]}= {rng.choice(WORDS)}", "", lines[at][::-1]])
        Path("p.toml").write_text("\n".join(lines), encoding="utf-8")
        with contextlib.suppress(ce.ChallengeEvalError):
            assert "internal-error" not in codes(ce.evaluate(*paths, protocol="p.toml").results.cases[0])
            loaded += 1
    assert 50 < loaded < 400


def test_a_harmed_table_raises_only_the_librarys_errors():
    rng, read = random.Random(0), 0
    for _ in range(400):
        Path("t.csv").write_bytes(
            mutated(rng, b"task,team,case,value,subject\nx,a,1,0.5,s\nx,b,1,.25,s\nx,a,2,1,t\n", 99)
        )
        with contextlib.suppress(ce.ChallengeEvalError):
            read += bool(read_scoreboards(Path("t.csv"), False))
    assert 20 < read < 380


def test_odd_case_names_pair_with_themselves():
    rng, data = random.Random(0), save("a.nii", box()).read_bytes()
    parts = [
        "a",
        "İ",
        "ß",
        "e\u0301",
        "-",
        "_",
        " ",
        ".",
        "01",
        "²",
        "(",
        "[x]",
        "%s",
        "{0}",
        "=",
        "'",
        "seg",
        "漢",
    ]
    for turn in range(120):
        name = "x" + "".join(rng.choices(parts, k=rng.randint(0, 5)))
        for side in ("r", "p"):
            Path(f"{turn}{side}").mkdir()
            Path(f"{turn}{side}", f"{name}.nii").write_bytes(data)
        assert ce.evaluate(f"{turn}r", f"{turn}p").results.counts == {"ok": 1}, name
