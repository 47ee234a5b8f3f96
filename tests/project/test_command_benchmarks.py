"""What the benchmarks of whole commands rest on. Nothing here is timed."""

import pytest

from benchmarks.speed.checkout import ROOT, Checkout


def test_a_checkout_runs_its_own_source_and_not_the_installed_one(tmp_path):
    package = tmp_path / "server" / "lexshift" / "cli"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "__main__.py").write_text("import os; print(os.environ['LEXSHIFT_CACHE'])")
    finished = Checkout(tmp_path, tmp_path).run(cache="cold")
    assert finished.output.strip() == str(tmp_path / "cache cold")


def test_a_command_that_fails_gives_no_time(tmp_path):
    with pytest.raises(SystemExit, match="does not exist"):
        Checkout(ROOT, tmp_path).run("documents", tmp_path / "absent")
