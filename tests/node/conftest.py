"""Here `sandbox`, and so `client` and `cli`, are of a control plane with a node, shared by the session."""

import pytest

from tests.node.machine import require_node
from tests.support import images


@pytest.fixture(scope="session")
def sandbox(request, tmp_path_factory):
    """The plugin's `node_sandbox`, with the image `images.BUSYBOX` loaded."""
    require_node()
    running = request.getfixturevalue("node_sandbox")
    running.load(images.busybox(tmp_path_factory.mktemp("images")))
    return running
