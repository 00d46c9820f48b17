"""What each release stored, in `stored/RELEASE`. Never edit or remove a folder; `capture.py` adds one.

`settings.yaml`, `tenants.yaml` and `requests.yaml` are users' files, `cluster.yaml` is what they left in a cluster, and
`backup.yaml` what `platformkit backup` printed of that. Release 0.1.0 had no requests and no backup.
"""

import pytest

import tenancy
from platformkit import distribution
from platformkit.client import Client
from platformkit.files.documents import read_documents
from platformkit.model.kinds import NAMESPACES, QUOTAS, ROLE_BINDINGS
from platformkit.model.metadata import annotation, key_of
from platformkit.sandbox import Sandbox
from platformkit.webservice import WebService
from tenancy import Platform, Tenant
from tenancy.api import names
from tenancy.operations.backup import back_up, read_backup
from tenancy.operations.provisioning import refresh
from tenancy.operations.restore import Restore
from tests.compatibility.stored_objects import CLASSES, STORED, put_back, read
from tests.support.tenants import may
from tests.support.waiting import eventually

RELEASES = sorted(STORED.iterdir())
FIRST = STORED / "0.1.0"
RECORDS = (names.LEDGER_ANNOTATION, names.MEMBERS_ANNOTATION, names.REMOVED_ANNOTATION, names.ORIGIN_ANNOTATION)


@pytest.fixture
def new_sandbox(tmp_path):
    with Sandbox(tmp_path) as running:
        yield running


def for_each(releases):
    return pytest.mark.parametrize("release", releases, ids=lambda path: path.name)


def within(part, whole):
    if isinstance(part, dict):
        return all(key in whole and within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(within, part, whole))
    return part == whole or (type(part) is int and str(part) == whole)  # a quantity can be written either way


@for_each(RELEASES)
def test_stored_objects_are_read_whole_and_the_file_still_means_them(release):
    files = [path for path in sorted(release.iterdir()) if path.name != "tenants.yaml"]
    ours = [document for document in read_documents(files) if document.data["kind"] in CLASSES]
    later = {"Membership", "BudgetRequest"} if release == FIRST else set()
    assert {document.data["kind"] for document in ours} == CLASSES.keys() - later
    specs = {}
    for document in ours:
        cls = CLASSES[document.data["kind"]]
        specs[key_of(document.data)] = document.parse(cls).spec  # refuses a field that it does not know
        opened = {"status": {}} | cls.model_validate(document.data).to_manifest()
        assert within({key: document.data.get(key, {}) for key in ("spec", "status")}, opened)
    loaded = tenancy.load(release / "tenants.yaml")
    assert len(loaded) == len(read(release / "tenants.yaml"))
    assert [obj.spec for obj in loaded] == [specs[key_of(obj.to_manifest())] for obj in loaded]


async def test_the_first_release_s_cluster_is_taken_up_as_it_is(new_sandbox):
    async with Client.connect(new_sandbox.kubeconfig) as client:
        await distribution.install(client)
        for obj in read(FIRST / "settings.yaml"):
            assert within(obj["spec"], (await client.apply(obj, force=True, dry_run=True))["spec"])
        # Quotas last: until one has counted a kind, it admits no object of it.
        for obj in sorted(read(FIRST / "cluster.yaml"), key=lambda item: item["kind"] == "ResourceQuota"):
            await client.create(obj)
        changes = (await refresh(client, ["heirloom"])).or_raise()
        others = {
            (change.action, change.kind, change.name) for change in changes.changed if change.action != "configured"
        }
        policies = {("created", "NetworkPolicy", name) for name in ("platformkit-egress", "platformkit-exposed")}
        assert others <= policies | {("created", "ConfigMap", "platformkit-tenant")}
        view = await tenancy.show(client, "heirloom")
        assert [(ns.name, ns.state, ns.budget.cpu, ns.budget.gpus) for ns in view.namespaces] == [
            ("heirloom", "Ready", "4500m", {"large": 1}),
            ("heirloom--dev", "Ready", "2", {"large": 1}),
            ("heirloom--old", "Orphaned", "1", {}),
        ]
        assert await may(client, "alice@example.com", "create", "pods", "heirloom--dev")
        assert (await tenancy.verify(client, "heirloom")).failures == []
        await tenancy.delete(client, "heirloom")


def grants(objects):
    """Who has which role, whose each namespace is, and the records of budgets and members."""
    found = {}
    for obj in objects:
        labels = obj["metadata"].get("labels", {})
        if names.TENANT_LABEL in labels and obj["kind"] in (NAMESPACES.kind, QUOTAS.kind, ROLE_BINDINGS.kind):
            marks = [labels.get(key) for key in (names.TENANT_LABEL, names.STATE_LABEL, names.ENFORCEMENT_LABEL)]
            records = [annotation(obj, key) for key in RECORDS]
            records += (annotation(obj, names.EXPIRES_ANNOTATION) or "").split()[:1]  # the rest is a UID
            found[key_of(obj)] = (marks, records, obj.get("roleRef"), obj.get("subjects"))
    # Release 0.3.0 suspended by the main quota.
    return {key: value for key, value in found.items() if key[2] != names.SUSPENSION_QUOTA}


@for_each(RELEASES[1:])
async def test_a_stored_cluster_is_taken_up_and_its_backup_restores_it(release, new_sandbox):
    stored = read(release / "cluster.yaml")
    tenants = [obj["metadata"]["name"] for obj in stored if obj["kind"] == "Tenant"]
    saved = read_backup([release / "backup.yaml"], [WebService])
    printed = read(release / "backup.yaml")
    assert within(printed, saved)

    async def granted():
        return grants([obj for kind in (NAMESPACES, QUOTAS, ROLE_BINDINGS) for obj in await client.list(kind)])

    def contents(backup):
        return {key_of(obj): [obj["spec"], obj.get("status")] for obj in backup}

    async def assert_as_it_was():
        assert await granted() == grants(stored)
        again = contents((await back_up(client, [WebService]))[0])
        assert again.keys() == contents(printed).keys()
        assert [key for key, content in contents(printed).items() if not within(content, again[key])] == []

    async with Client.connect(new_sandbox.kubeconfig) as client:
        await distribution.install(client)
        await client.delete(Platform, "default")
        await put_back(client, stored)
        (await distribution.install(client)).or_raise()
        await assert_as_it_was()
        failures = (await tenancy.verify(client)).failures
        # The one namespace in audit mode is rightly reported as not isolated.
        assert [(finding.check, finding.namespace) for finding in failures] == [("enforcement", "legacy")]

        for name in tenants:
            await tenancy.delete(client, name, keep_namespaces=True)
        assert not await client.list(Tenant)
        (await Restore(client, workloads=[WebService]).run(saved, distribution.addons())).or_raise()
        async with distribution.manager().running(client):  # only it gives access that has an end
            await eventually(lambda: may(client, "erin@example.com", "create", "pods", "keepsake"))
        await assert_as_it_was()
