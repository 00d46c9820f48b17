"""`make quick` starts no control plane."""

import pytest

from platformkit import sandbox as package
from tests.support.commands import run_cli


def start(folder):
    package.Sandbox(folder).up()


def test_a_test_whose_fixtures_lead_to_a_control_plane_is_marked(request, cli):
    assert request.node.get_closest_marker("cluster")


def test_an_unmarked_test_cannot_start_one(tmp_path):
    with pytest.raises(pytest.fail.Exception, match=r"pytest\.mark\.cluster"):
        start(tmp_path)


def test_nor_can_a_program_that_it_runs(tmp_path):
    result = run_cli("sandbox", "up", env={"PLATFORMKIT_SANDBOX_DIR": str(tmp_path)}, code=2)
    assert "pytest.mark.cluster" in result.stderr
