"""Every test gets its own home, stash and temp directory, and runs the real `sift` script."""

import os
import sysconfig

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("SIFT_")]:
        monkeypatch.delenv(name)
    for variable, folder in (("HOME", "home"), ("TMPDIR", "tmp")):
        (tmp_path / folder).mkdir()
        monkeypatch.setenv(variable, str(tmp_path / folder))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    # A bug in a format must fail the test, not degrade quietly.
    monkeypatch.setenv("SIFT_DEBUG", "1")
    return tmp_path / "home"
