"""Choose a cluster and a user as kubectl does."""

import base64
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformkit.client import kubeconfig_file
from platformkit.client.errors import ConfigError
from platformkit.client.kubeconfig_fields import FIELDS, check_combinations, checked
from platformkit.model import Manifest

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_FILE_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_TLS_KEYS = ("certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify")

_VALUE = Path("<kubeconfig>")
"""Stands for the file of a kubeconfig that was given as a value."""

Kubeconfig = str | os.PathLike[str] | bytes | Mapping[str, Any] | None
_Files = dict[Path, Manifest]


@dataclass(frozen=True)
class Config:
    """One context: its `cluster` and `user` entries, with every path made absolute."""

    cluster: Manifest
    user: Manifest = field(repr=False)
    namespace: str
    source: str
    user_name: str = ""
    user_file: Path | None = None
    """The file that defines the user, where refreshed tokens are saved."""
    authorization: Callable[[], Awaitable[str | None]] | None = None
    """Gives each request's Authorization header, where another library keeps the login."""

    @property
    def server(self) -> str:
        server: str = self.cluster["server"]
        url = urlsplit(server if "://" in server else f"https://{server}")
        return url._replace(query="", fragment="").geturl().rstrip("/")


def load_config(kubeconfig: Kubeconfig = None, context: str | None = None) -> Config:
    """The value or the named file, else $KUBECONFIG, else ~/.kube/config, else the pod's service account."""
    if isinstance(kubeconfig, bytes | Mapping):  # even an empty one: our own cluster must never stand in for it
        return _from_value(kubeconfig, context)
    if isinstance(kubeconfig, str) and ("\n" in kubeconfig or kubeconfig.lstrip().startswith('{"')):
        # As a path, it would be quoted in the error, credentials and all.
        raise ConfigError("a kubeconfig given as a string is a path; to give its content, call .encode() on it")
    if kubeconfig:
        return _select({Path(kubeconfig): kubeconfig_file.read(Path(kubeconfig))}, context)
    listed = [Path(name) for name in os.getenv("KUBECONFIG", "").split(os.pathsep) if name]
    candidates = listed or [Path(os.path.expanduser("~/.kube/config"))]  # noqa: PTH111 - a pod may have no home
    files = {path: kubeconfig_file.read(path) for path in candidates if os.path.exists(path)}  # noqa: PTH110 - never raises
    names_a_cluster = any(document.get("current-context") or document.get("clusters") for document in files.values())
    if not context and not names_a_cluster and (in_cluster := _in_cluster()):
        return in_cluster
    if files:
        return _select(files, context)
    raise ConfigError(
        f"no kubeconfig at {_join(candidates)}; name one, or set KUBECONFIG",
        flag="--kubeconfig; or --sandbox, to try a local cluster",
    )


def read_pem(entry: Manifest, key: str) -> bytes | None:
    """The content of `KEY-data`, else of the file that `KEY` names."""
    if data := entry.get(f"{key}-data"):
        try:
            return base64.b64decode(data)
        except ValueError:
            raise ValueError(f"{key}-data is not base64") from None
    return Path(entry[key]).read_bytes() if key in entry else None


def _from_value(value: bytes | Mapping[str, Any], context: str | None) -> Config:
    document = kubeconfig_file.parse(_VALUE, value) if isinstance(value, bytes) else dict(value)
    config = _select({_VALUE: document}, context)
    if "auth-provider" in config.user:
        raise ConfigError(
            f"{config.source} has an auth-provider, which needs a file to save new tokens in; give a path"
        )
    # Bytes come from a Secret or an upload. Their author must not run programs here, or be sent our own token.
    reaching = [key for key in (*_FILE_KEYS, "exec") if key in config.cluster or key in config.user]
    if isinstance(value, bytes) and reaching:
        raise ConfigError(
            f"a kubeconfig given as bytes may not read files or run programs, and {config.source} has "
            f"{_join(reaching)}; use token and the fields that end in -data or, if you trust it, give a dict or a path"
        )
    return config


def _in_cluster() -> Config | None:
    host = os.getenv("KUBERNETES_SERVICE_HOST")
    if not host or not (SERVICE_ACCOUNT / "token").exists():
        return None
    address = f"[{host}]" if ":" in host else host
    namespace_file = SERVICE_ACCOUNT / "namespace"
    namespace = os.getenv("POD_NAMESPACE") or (namespace_file.exists() and namespace_file.read_text().strip())
    return Config(
        {
            "server": f"https://{address}:{os.getenv('KUBERNETES_SERVICE_PORT', '443')}",
            "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt"),
        },
        {"tokenFile": str(SERVICE_ACCOUNT / "token")},
        namespace or "default",
        "the pod's service account",
    )


def _select(files: _Files, context: str | None) -> Config:
    context = context or next(filter(None, (document.get("current-context") for document in files.values())), None)
    if not context:
        raise ConfigError(
            f"{_join(files)} sets no current-context; name a context",
            flag="--context; or --sandbox, for a local cluster",
        )
    chosen, _ = _find(files, "context", str(context))
    cluster, _ = _find(files, "cluster", chosen.get("cluster", ""))
    if "server" not in cluster:
        raise ConfigError(f'the cluster of context "{context}" in {_join(files)} has no server; add one')
    user, user_file = _find(files, "user", chosen["user"]) if "user" in chosen else ({}, None)
    if "://" not in cluster["server"] and not user and not any(cluster.get(key) for key in _TLS_KEYS):
        cluster["server"] = f"http://{cluster['server']}"  # such as the address of `kubectl proxy`
    source = f'context "{context}"'
    try:
        check_combinations(cluster, user)
    except ValueError as error:
        raise ConfigError(f"{source} in {_join(files)}: {error}") from None
    config = Config(cluster, user, chosen.get("namespace", "default"), source, chosen.get("user", ""), user_file)
    if not _has_plain_url(config):
        raise ConfigError(f"the server of {source} is not a plain URL; write it as https://HOST:PORT")
    return config


def _find(files: _Files, section: str, name: str) -> tuple[Manifest, Path]:
    """The entry from the first file that has it, and that file. Entries of one name are not merged."""
    known: list[str] = []
    for path, document in files.items():
        try:
            for entry in checked(document.get(f"{section}s") or [], [{"name": str, section: object}], f"{section}s"):
                if entry.get("name", "") == name:
                    fields = checked(entry.get(section, {}), FIELDS[section], f'{section} "{name}"')
                    return _with_absolute_paths(fields, path.absolute().parent), path.absolute()
                known.append(entry.get("name", ""))
        except ValueError as error:
            raise ConfigError(f"{path}: not a valid kubeconfig: {error}") from None
    raise ConfigError(f'{_join(files)} has no {section} "{name}"; it has: {_join(dict.fromkeys(known)) or "none"}')


def _has_plain_url(config: Config) -> bool:
    """A password in it would be shown in every error and span."""
    try:
        url = urlsplit(config.server)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and "@" not in url.netloc
    except ValueError:
        return False


def _with_absolute_paths(entry: Manifest, folder: Path) -> Manifest:
    """Paths are relative to the file that holds them. As in kubectl, `..` is removed before links are followed."""

    def absolute(path: str) -> str:
        return path if Path(path).is_absolute() else os.path.normpath(folder / path)

    entry = {key: absolute(value) if key in _FILE_KEYS else value for key, value in entry.items()}
    if os.sep in entry.get("exec", {}).get("command", ""):
        entry["exec"]["command"] = absolute(entry["exec"]["command"])
    return entry


def _join(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))
