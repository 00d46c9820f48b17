"""What `main()` prints to deploy an operator. tests/node/test_controller.py runs it."""

import pytest
import yaml

from examples.mysql.__main__ import manager as mysql
from examples.mysql.api import MySQLCluster
from examples.mysql.controller import controller
from examples.mysql.webhooks import protect_data
from platformkit import CustomResource, Manager, Model, distribution
from platformkit.crd import definition, tenant_roles
from platformkit.serving import Server, ValidatingWebhook
from tests.runtime.kinds import GadgetSpec


def operator(name="db", **options):
    server = Server("hooks", ValidatingWebhook(MySQLCluster, protect_data), **{"namespace": "db-hooks"} | options)
    return Manager(controller, name=name, crds=[MySQLCluster], services=[server] if options else [])


def printed(capsys, manager, *flags):
    with pytest.raises(SystemExit) as ended:
        manager.main(["manifests", "--image=db:1", *flags])
    output = capsys.readouterr()
    assert ended.value.code == 0, output.err
    return list(yaml.safe_load_all(output.out))


def test_an_operator_gets_a_namespace_of_its_own_and_everything_in_the_order_to_apply_it(capsys):
    objects = printed(capsys, operator())
    assert [obj["kind"] for obj in objects[:3]] == ["Namespace", "CustomResourceDefinition", "ServiceAccount"]
    assert [obj["metadata"]["name"] for obj in objects[-2:]] == ["db-metrics", "db"]
    assert {obj["metadata"].get("namespace") for obj in objects} == {None, "db-system"}


def test_a_kind_is_granted_to_tenants_only_if_named_and_keeps_its_conversion(capsys):
    plain = printed(capsys, mysql)
    namespace, crd, edit, view, *rest = printed(capsys, mysql, "--tenants=MySQLCluster", "--tenants=mysqlclusters")
    assert [edit, view] == tenant_roles(MySQLCluster)
    assert crd["metadata"].pop("labels") == definition(MySQLCluster, tenants=True)["metadata"]["labels"]
    assert [namespace, crd, *rest] == plain


def test_the_pods_get_the_flags_that_the_rights_were_worked_out_for(capsys):
    flags = ["-n", "shop", "--service-account=ops/runner", "--shutdown-seconds=60", "--health-address=:9000"]
    objects = printed(capsys, operator(), *flags, "--replicas=1", "--entrypoint=python '/my app.py'")
    assert not {"Namespace", "ClusterRole"} & {obj["kind"] for obj in objects}
    pod = objects[-1]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    assert (pod["serviceAccountName"], container["command"]) == ("runner", ["python", "/my app.py"])
    assert pod["terminationGracePeriodSeconds"] > 60
    assert container["ports"][0] == {"name": "health", "containerPort": 9000}
    again = printed(
        capsys, operator(), *container["args"], flags[2], "--replicas=1", "--entrypoint=python '/my app.py'"
    )
    assert again == objects


def test_a_certificate_from_files_is_mounted_where_the_server_reads_it(capsys):
    pod = printed(capsys, operator(certificate_dir="/certs"))[-1]["spec"]["template"]["spec"]
    [volume] = (each["name"] for each in pod["volumes"] if each.get("secret") == {"secretName": "hooks-tls"})
    assert {"name": volume, "mountPath": "/certs", "readOnly": True} in pod["containers"][0]["volumeMounts"]


@pytest.mark.parametrize(
    ("options", "flags", "message"),
    [
        ({}, ["manifests"], "give the image"),
        ({}, ["--image=db:1"], "are for `manifests`"),
        ({}, ["manifests", "--image=a b"], "is not an image"),
        ({}, ["manifests", "--image=a", "--replicas=0"], "at least 1"),
        ({}, ["manifests", "--image=a", "--entrypoint='a"], "no closing quotation"),
        ({}, ["manifests", "--image=a", "--health-address=127.0.0.1:1"], "nothing outside the pod"),
        ({}, ["manifests", "--image=a", "--health-address=:8080"], "a port each"),
        ({}, ["manifests", "--image=a", "--service-account=Ops/a"], "cannot name a namespace"),
        ({}, ["manifests", "--image=a", "--tenants=Secret"], "not among the manager's crds (MySQLCluster)"),
        ({}, ["--tenants=MySQLCluster"], "are for `manifests`"),
        ({"name": "1db"}, ["manifests", "--image=a"], "cannot name a Service"),
        ({"port": 8080}, ["manifests", "--image=a"], "both use port 8080"),
        ({"host": "127.0.0.1"}, ["manifests", "--image=a"], "leave out host="),
        ({"port": 9443}, ["manifests", "--image=a", "--service-account=ops/a"], "cannot lead to pods in ops"),
    ],
)
def test_what_could_not_run_is_refused_and_nothing_is_printed(capsys, options, flags, message):
    with pytest.raises(SystemExit, match="2"):
        operator(**options).main(flags)
    output = capsys.readouterr()
    assert message in output.err and not output.out


def test_our_own_deployment_keeps_its_name_and_immutable_selector():
    deployment = distribution.addons("platformkit:1", mynamespaces=True)[-1]
    assert deployment["metadata"] == {"name": "platformkit", "namespace": "platformkit-system"}
    assert deployment["spec"]["selector"] == {"matchLabels": {"app.kubernetes.io/name": "platformkit"}}


def test_versions_that_would_lose_data_are_not_printed(capsys):
    class Old(CustomResource, group="lossy.example.com", version="v1", kind="Lab"):
        spec: Model

    class Lab(CustomResource, group="lossy.example.com", version="v2"):
        spec: GadgetSpec

    with pytest.raises(SystemExit, match="1"):
        Manager(name="labs", crds=[Lab, Old]).main(["manifests", "--image", "labs:2"])
    out, error = capsys.readouterr()
    assert not out and "with no conversion webhook its data would be lost" in error
