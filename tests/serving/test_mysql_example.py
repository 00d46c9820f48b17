import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from examples.mysql.__main__ import server
from examples.mysql.api import MySQLCluster, MySQLClusterV1alpha1, conversion
from platformkit.client import Forbidden
from platformkit.crd import migrate, register
from platformkit.model import Namespace, PersistentVolumeClaim, Pod, Secret, Service, StatefulSet
from platformkit.model.kinds import CRDS
from platformkit.serving import assert_round_trips
from tests.serving.conftest import until
from tests.support.commands import ROOT
from tests.support.waiting import eventually

CRD = str(MySQLCluster.resource_kind)


@given(st.integers(1, 9), st.sampled_from([None, "8.0"]), st.none() | st.text(max_size=3), st.booleans())
def test_nothing_is_lost_between_the_versions(replicas, version, class_name, delete):
    storage = {"size": "1Ti", "class_name": class_name, "delete_with_cluster": delete}
    new = MySQLCluster.new("a", replicas=replicas, version=version, storage=storage)
    new.status.password_secret = "a-root"
    new.status.set_condition("Ready", True, "Reconciled")
    assert_round_trips(conversion, new, MySQLClusterV1alpha1.new("b", size=replicas, version=version, disk="1Gi"))


@pytest.fixture
async def start(sandbox, client):
    """Starts the operator as its README does."""
    running = []

    async def start():
        await client.apply(Namespace.new("mysql-system"))
        environment = os.environ | sandbox.environment() | {"WEBHOOK_HOST": "127.0.0.1"}
        running.append(subprocess.Popen([sys.executable, "-m", "examples.mysql"], env=environment, cwd=ROOT))

    yield start
    await client.delete(CRDS, CRD)

    async def gone():
        return not await client.find(CRDS, CRD)

    try:
        await eventually(gone)  # while the operator can still take its finalizers off
    finally:
        for process in running:
            process.terminate()
        codes = [process.wait(60) for process in running]
        await server.unregister(client)
    assert not any(codes)


async def test_a_cluster_stored_as_v1alpha1_moves_to_v1_and_lives_a_whole_life(client, start, kubectl, place):
    def wait(name, condition, kind=MySQLCluster):
        return client.wait(kind, name, condition, namespace=place, timeout=120)

    def reason(wanted):
        return lambda cluster: (ready := cluster.status.condition("Ready")) and ready.reason == wanted

    async def gone(kind, name):
        found = await client.find(kind, name, namespace=place)
        return found is None or found.metadata.deletion_timestamp

    await client.patch(Namespace, place, {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    await register(client, MySQLClusterV1alpha1)
    assert "deprecated" in (await kubectl("apply", "-n", place, "-f", str(ROOT / "examples/mysql/shop.yaml"))).stderr
    await start()
    await client.wait(CRDS, CRD, lambda crd: crd["spec"]["conversion"]["strategy"] == "Webhook", timeout=120)
    await register(client, MySQLCluster, MySQLClusterV1alpha1)
    await migrate(client, MySQLCluster)
    assert (await client.get(CRDS, CRD))["status"]["storedVersions"] == ["v1"]

    shop = await wait("shop", reason("WaitingForPods"))
    assert (shop.spec.replicas, shop.spec.version, shop.spec.storage.size) == (1, "8.4", "5Gi")
    assert not shop.status.ready
    assert {service.name for service in await client.list(Service, namespace=place)} == {"shop", "shop--pods"}
    password = await client.get(Secret, "shop-root", namespace=place)

    # There is no kubelet, so the test reports for it. The StatefulSet controller is the real one.
    await wait("shop-0", bool, Pod)
    running = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    await client.patch(Pod, "shop-0", running, namespace=place, subresource="status")
    assert (await wait("shop", lambda cluster: cluster.status.ready)).status.ready_replicas == 1

    def edit(kind, spec):
        return client.patch(kind, "shop", {"spec": spec}, namespace=place)

    with pytest.raises(Forbidden, match=r"8\.0 cannot read the data of 8\.4"):
        await edit(MySQLClusterV1alpha1, {"version": "8.0"})
    with pytest.raises(Forbidden, match="storage cannot change"):
        await edit(MySQLCluster, {"storage": {"size": "6Gi"}})
    await until("starts with a letter", lambda: client.create(MySQLCluster.new("1st", namespace=place)))
    await edit(MySQLCluster, {"replicas": 2, "storage": {"deleteWithCluster": True}})
    assert "1 of 2" in (await wait("shop", reason("WaitingForPods"))).status.condition("Ready").message
    fewer = await kubectl(
        "patch",
        f"mysqlclusters.v1alpha1.{MySQLCluster.resource_kind.group}",
        "shop",
        "-n",
        place,
        "--type=merge",
        "-p",
        '{"spec": {"size": 1}}',
    )
    assert "volumes of removed replicas are kept" in fewer.stderr
    assert await client.get(Secret, "shop-root", namespace=place) == password

    await client.delete(Secret, "shop-root", namespace=place)
    await wait("shop", reason("PasswordLost"))
    await client.create(
        Secret(
            metadata={"name": "shop-root", "namespace": place, "labels": password.metadata.labels}, data=password.data
        )
    )

    await client.create(MySQLCluster.new("books", namespace=place))
    await wait("data-books-0", bool, PersistentVolumeClaim)
    for name in ("shop", "books"):
        await kubectl("delete", CRD, name, "-n", place, "--timeout=120s", check=True)
    assert all(
        [
            await gone(StatefulSet, "shop"),
            await gone(PersistentVolumeClaim, "data-shop-0"),
            await gone(Secret, "shop-root"),
        ]
    )
    assert not any([await gone(PersistentVolumeClaim, "data-books-0"), await gone(Secret, "books-root")])
