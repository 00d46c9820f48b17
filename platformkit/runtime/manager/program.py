"""The command line of `Manager.main()`."""

import argparse
import asyncio
import gc
import shlex
import sys
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import fields
from typing import Literal, NoReturn, Protocol

import orjson

from platformkit import telemetry
from platformkit.client import Client
from platformkit.errors import InputError, PlatformkitError
from platformkit.model import Manifest
from platformkit.runtime.manager import shipping
from platformkit.runtime.manager.pacing import PacedLoop
from platformkit.runtime.manager.settings import Settings


class Program(shipping.Shippable, Protocol):
    """What is needed of a Manager."""

    async def run(self, client: Client, settings: Settings) -> None: ...


def start(
    manager: Program,
    connection: AbstractAsyncContextManager[Client],
    settings: Settings,
    log_level: str,
    log_format: Literal["text", "json"],
) -> None:
    """Set up logs and traces, and run until stopped. `platformkit controller` starts here too."""

    async def run() -> None:
        async with connection as client:
            await manager.run(client, settings)

    telemetry.configure(manager.name, level=log_level, log_format=log_format)
    gc.freeze()  # what the imports made is never garbage, so the collector need not walk it again and again
    with asyncio.Runner(loop_factory=PacedLoop) as runner:
        runner.run(run())


def main(manager: Program, arguments: Sequence[str] | None) -> NoReturn:
    flags = _parser(manager.name).parse_args(arguments)
    try:
        given = {field.name: getattr(flags, field.name) for field in fields(Settings)}
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
        if flags.command == "manifests":
            from platformkit.files.writing import dump_yaml

            print(dump_yaml(_manifests(manager, settings, flags)), end="")
        elif flags.image or flags.entrypoint or flags.tenants or flags.replicas is not None:
            raise InputError(
                "--image, --entrypoint, --replicas and --tenants are for `manifests`; put that word in front"
            )
        elif flags.command == "rbac":
            _print_rbac(manager, settings, flags.service_account)
        else:
            connection = Client.connect(flags.kubeconfig, context=flags.context)
            start(manager, connection, settings, flags.log_level or "info", flags.log_format or "text")
    except PlatformkitError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    sys.exit(0)


def _print_rbac(manager: Program, settings: Settings, account: str | None) -> None:
    home = settings.lease_namespace or next(iter(settings.namespaces), "default")
    namespace, name = _account(account or f"{home}/{manager.name}")
    items = manager.rbac(settings, namespace=namespace, account=name)
    print(orjson.dumps({"apiVersion": "v1", "kind": "List", "items": items}, option=orjson.OPT_INDENT_2).decode())


def _manifests(manager: Program, settings: Settings, flags: argparse.Namespace) -> list[Manifest]:
    if not flags.image:
        raise InputError("give the image that runs this program, such as --image registry.example.com/operator:1.0")
    served = (obj["metadata"]["namespace"] for obj in shipping.of_services(manager) if obj["kind"] == "Service")
    home = next(served, f"{manager.name}-system")
    namespace, account = _account(flags.service_account or f"{home}/{manager.name}")
    try:
        command = shlex.split(flags.entrypoint or "")
    except ValueError as error:
        raise InputError(f"cannot split --entrypoint into words: {str(error).lower()}") from None
    level = [f"--log-level={flags.log_level}"] if flags.log_level else []
    objects = shipping.shipped(
        manager,
        flags.image,
        namespace=namespace,
        account=account,
        settings=settings,
        command=command,
        arguments=[f"--log-format={flags.log_format or 'json'}", *level],
        replicas=2 if flags.replicas is None else flags.replicas,
        tenants=flags.tenants or (),
    )
    # `kubectl delete -f` would take a printed namespace with it, so one that others may use is left out.
    if flags.service_account or namespace == "default" or namespace.startswith("kube-"):
        return objects
    return [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}, *objects]


def _account(text: str) -> tuple[str, str]:
    namespace, slash, name = text.partition("/")
    if not (namespace and slash and name):
        raise InputError(f"--service-account {text!r} needs both parts; write it as NAMESPACE/NAME")
    return namespace, name


def _text(value: str) -> str:
    if not value:  # most likely an unset shell variable; to ignore it would act on more than was meant
        raise argparse.ArgumentTypeError("it is empty")
    return value


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=f"Run {name}, or print its least `rbac`, or all the `manifests` that run it in pods.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    usual = Settings()
    add("command", nargs="?", choices=("run", "rbac", "manifests"), default="run", help="what to do (default: run)")
    add("--kubeconfig", type=_text, metavar="FILE", help="use this kubeconfig (default: as kubectl, or in-cluster)")
    add("--context", type=_text, metavar="NAME", help="use this context of the kubeconfig")
    add(
        "-n",
        "--namespace",
        dest="namespaces",
        action="append",
        type=_text,
        metavar="NAME",
        help="watch only this namespace; may be repeated (default: all)",
    )
    add("--leader-elect", action="store_true", help="reconcile only while holding a Lease; for several replicas")
    add("--lease-namespace", type=_text, metavar="NAME", help="where the Lease is (default: the pod's namespace)")
    add("--health-address", type=_text, metavar="[HOST]:PORT", help="serve /healthz and /readyz here")
    add("--metrics-address", type=_text, metavar="[HOST]:PORT", help="serve /metrics here")
    for flag, default, meaning in (
        ("--lease-seconds", usual.lease_seconds, "how long a silent leader keeps the Lease"),
        ("--shutdown-seconds", usual.shutdown_seconds, "how long running reconciles get after SIGTERM"),
        ("--watch-idle-seconds", usual.watch_idle_seconds, "open a watch again after this much silence"),
    ):
        add(flag, type=float, metavar="N", help=f"{meaning} (default: {default})")
    add("--log-level", choices=("debug", "info", "warning", "error"), help="(default: info)")
    add("--log-format", choices=("text", "json"), help="(default: text, and json in manifests)")
    add(
        "--service-account",
        type=_text,
        metavar="NAMESPACE/NAME",
        help="for rbac and manifests: the account that it will run as",
    )
    add("--image", type=_text, help="for manifests: the image that runs this program")
    add("--entrypoint", type=_text, metavar="COMMAND", help="for manifests: how to start it (default: the image's own)")
    add("--replicas", type=int, metavar="N", help="for manifests: how many pods (default: 2)")
    add(
        "--tenants", action="append", metavar="KIND", help="for manifests: let tenants write this kind; may be repeated"
    )
    return parser
