"""The checks that a team can make without a reference."""

from pathlib import Path

import numpy as np

from support.cases import box, command, moved, pack, save, spine


def validate(submission, protocol, images="images"):
    return command("validate", "--protocol", protocol, "--images", images, submission)


def test_validate_lists_every_problem_without_a_reference(capsys):
    for number in range(4):
        save(f"images/Case0{number}.mhd", box().astype(np.int16))
    save("team/Case00.mhd", moved())
    save("team/Case01.mhd", (moved() * 7).astype(np.int16), spacing=(1, 1, 1))
    save("team/Case02.nii", moved())
    pack("team.zip", {path.name: path for path in Path("team").iterdir()})
    assert validate("team.zip", "promise12") == 1
    output = capsys.readouterr().out
    assert "differs from the image's in spacing" in output
    assert "Save them as uint8" in output
    assert "value(s) 7" in output
    assert "Save it as .mhd" in output
    assert "case id Case03" in output
    assert "1 of 4 cases" in output


def test_validate_takes_a_single_file_with_its_image():
    save("images/Case00.mhd", box().astype(np.int16))
    save("team/Case00.mhd", moved())
    assert validate("team/Case00.mhd", "promise12", images="images/Case00.mhd") == 0


def test_validate_knows_how_discs_may_be_numbered(capsys):
    for contrast in ("fat", "wat"):
        save(f"images/01_{contrast}.nii", spine())
    save("team/01.nii", spine())
    assert validate("team", "ivdm3seg") == 0
    save("team/01.nii", spine() * 30)
    assert validate("team", "ivdm3seg") == 1
    assert "do not count discs from 1" in capsys.readouterr().out
