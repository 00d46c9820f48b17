"""The command line of `Manager.main()`."""

import argparse
import asyncio
import gc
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
from platformkit.runtime.manager.settings import Settings


class Program(Protocol):
    """What is needed of a Manager."""

    name: str

    async def run(self, client: Client, settings: Settings) -> None: ...

    def rbac(self, settings: Settings, *, namespace: str, account: str | None) -> list[Manifest]: ...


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
    asyncio.run(run())


def main(manager: Program, arguments: Sequence[str] | None) -> NoReturn:
    flags = _parser(manager.name).parse_args(arguments)
    try:
        given = {field.name: getattr(flags, field.name) for field in fields(Settings)}
        settings = Settings(**{name: value for name, value in given.items() if value is not None})
        if flags.command == "rbac":
            _print_rbac(manager, settings, flags.service_account)
        else:
            connection = Client.connect(flags.kubeconfig, context=flags.context)
            start(manager, connection, settings, flags.log_level, flags.log_format)
    except PlatformkitError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    sys.exit(0)


def _print_rbac(manager: Program, settings: Settings, account: str | None) -> None:
    home = settings.lease_namespace or next(iter(settings.namespaces), "default")
    namespace, slash, name = (account or f"{home}/{manager.name}").partition("/")
    if not (namespace and slash and name):
        raise InputError(f"--service-account {account!r} needs both parts; write it as NAMESPACE/NAME")
    items = manager.rbac(settings, namespace=namespace, account=name)
    print(orjson.dumps({"apiVersion": "v1", "kind": "List", "items": items}, option=orjson.OPT_INDENT_2).decode())


def _text(value: str) -> str:
    if not value:  # most likely an unset shell variable; to ignore it would act on more than was meant
        raise argparse.ArgumentTypeError("it is empty")
    return value


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=f"Run {name}, or print the least RBAC it needs.", allow_abbrev=False)
    add = parser.add_argument
    usual = Settings()
    add("command", nargs="?", choices=("run", "rbac"), default="run", help="what to do (default: run)")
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
    add("--log-level", choices=("debug", "info", "warning", "error"), default="info", help="(default: info)")
    add("--log-format", choices=("text", "json"), default="text", help="(default: text)")
    add("--service-account", type=_text, metavar="NAMESPACE/NAME", help="for rbac: the account that it will run as")
    return parser
