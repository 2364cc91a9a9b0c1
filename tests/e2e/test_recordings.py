"""The rules, at their defaults, against each folder of labelled recordings."""

import subprocess
import sys

import pytest
from harness.lagwatch import BINARY
from harness.system import ROOT

RECORDINGS = ROOT / "tests/recordings"
FOLDERS = sorted({path.parent for path in RECORDINGS.glob("*/*.lwj")})
assert FOLDERS


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_labelled_group_is_judged_rightly(folder):
    command = [sys.executable, RECORDINGS / "score.py", BINARY, folder]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
