"""Choose a cluster and a user as kubectl does."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from platformkit.client.errors import ConfigError
from platformkit.model import Manifest

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_FILE_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass(frozen=True)
class Config:
    """One context: its `cluster` and `user` entries, with every path made absolute."""

    cluster: Manifest
    user: Manifest = field(repr=False)
    namespace: str
    source: str

    @property
    def server(self) -> str:
        server = str(self.cluster["server"]).rstrip("/")
        return server if "://" in server else f"https://{server}"


def load_config(kubeconfig: str | os.PathLike[str] | None = None, context: str | None = None) -> Config:
    """The named file, else $KUBECONFIG, else ~/.kube/config, else the pod's service account."""
    if kubeconfig:
        return _select([Path(kubeconfig)], context)
    listed = [Path(name) for name in os.getenv("KUBECONFIG", "").split(os.pathsep) if name]
    candidates = listed or [Path(os.path.expanduser("~/.kube/config"))]  # noqa: PTH111 - a pod may have no home
    if files := [path for path in candidates if os.path.exists(path)]:  # noqa: PTH110 - never raises
        return _select(files, context)
    if not context and (host := os.getenv("KUBERNETES_SERVICE_HOST")) and (SERVICE_ACCOUNT / "token").exists():
        address = f"[{host}]" if ":" in host else host
        return Config(
            {
                "server": f"https://{address}:{os.getenv('KUBERNETES_SERVICE_PORT', '443')}",
                "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt"),
            },
            {"tokenFile": str(SERVICE_ACCOUNT / "token")},
            (SERVICE_ACCOUNT / "namespace").read_text().strip(),
            "the pod's service account",
        )
    raise ConfigError(
        f"no kubeconfig at {_join(candidates)}; pass --kubeconfig or set KUBECONFIG, "
        "or pass --sandbox to try a local cluster"
    )


def _select(files: list[Path], context: str | None) -> Config:
    entries: dict[str, dict[str, Manifest]] = {"context": {}, "cluster": {}, "user": {}}
    for path in files:
        try:
            document = yaml.load(path.read_bytes(), yaml.CSafeLoader) or {}
            # The first file to set a name, or the current context, wins.
            context = context or document.get("current-context")
            for section, named in entries.items():
                for entry in document.get(f"{section}s") or []:
                    named.setdefault(str(entry["name"]), _anchored(entry.get(section) or {}, path.absolute().parent))
        except OSError as error:
            raise ConfigError(f"cannot read the kubeconfig {path}: {error.strerror}; check the path") from None
        except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
            # The parser's own message quotes the line, which may hold a token.
            mark = getattr(error, "problem_mark", None)
            place = f"{path}:{mark.line + 1}" if mark else path
            raise ConfigError(f"{place}: not a valid kubeconfig; check it with `kubectl config view`") from None

    def pick(section: str, name: object) -> Manifest:
        if str(name) not in entries[section]:
            known = _join(entries[section]) or "none"
            raise ConfigError(f'{_join(files)} has no {section} "{name}"; it has: {known}')
        return entries[section][str(name)]

    if not context:
        raise ConfigError(f"{_join(files)} sets no current-context; pass --context, or --sandbox for a local cluster")
    chosen = pick("context", context)
    cluster = pick("cluster", chosen.get("cluster"))
    if not cluster.get("server"):
        raise ConfigError(f'the cluster of context "{context}" in {_join(files)} has no server; add one')
    user = pick("user", chosen["user"]) if chosen.get("user") else {}
    config = Config(cluster, user, str(chosen.get("namespace") or "default"), f'context "{context}"')
    if not _is_plain_url(config.server):
        raise ConfigError(f"the server of {config.source} is not a plain URL; write it as https://HOST:PORT")
    return config


def _is_plain_url(server: str) -> bool:
    """A password in it would be shown in every error and span."""
    try:
        url = urlsplit(server)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and "@" not in url.netloc
    except ValueError:
        return False


def _anchored(entry: Manifest, folder: Path) -> Manifest:
    """Paths in a kubeconfig are relative to the file that holds them."""
    entry = {key: str(folder / value) if key in _FILE_KEYS else value for key, value in entry.items() if value}
    if os.sep in entry.get("exec", {}).get("command", ""):
        entry["exec"] = entry["exec"] | {"command": str(folder / entry["exec"]["command"])}
    return entry


def _join(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))
