"""The fields of a kubeconfig's entries, their types, and the combinations that kubectl refuses."""

from typing import Any

from platformkit.model import Manifest


def _text(*names: str) -> Manifest:
    return dict.fromkeys(names, str)


# A list holds the type of its items, and "*" stands for any key.
FIELDS: dict[str, Manifest] = {
    "context": _text("cluster", "user", "namespace"),
    "cluster": {
        **_text("server", "tls-server-name", "certificate-authority", "certificate-authority-data", "proxy-url"),
        "insecure-skip-tls-verify": bool,
        "disable-compression": bool,
        "extensions": [{"name": str, "extension": object}],
    },
    "user": {
        **_text("client-certificate", "client-certificate-data", "client-key", "client-key-data"),
        **_text("token", "tokenFile", "username", "password", "as", "as-uid"),
        "as-groups": [str],
        "as-user-extra": {"*": [str]},
        "auth-provider": {"name": str, "config": {"*": str}},
        "exec": {
            **_text("apiVersion", "command", "installHint", "interactiveMode"),
            "args": [str],
            "env": [_text("name", "value")],
            "provideClusterInfo": bool,
        },
    },
}


def checked(value: Any, expected: Any, field: str) -> Any:
    """`value` without its unknown and empty fields. A ValueError names a field of the wrong type, never its value."""
    if isinstance(expected, dict):
        if not isinstance(value, dict):
            raise ValueError(f"{field} must be a mapping")
        return {
            key: checked(item, expected.get(key, expected.get("*")), f"{field}.{key}")
            for key, item in value.items()
            if (key in expected or "*" in expected) and item not in (None, "", [], {})
        }
    if isinstance(expected, list):
        if not isinstance(value, list):
            raise ValueError(f"{field} must be a list")
        return [checked(item, expected[0], f"{field}[{index}]") for index, item in enumerate(value)]
    if expected is str and isinstance(value, int | float):
        return str(value)
    if not isinstance(value, expected):
        raise ValueError(f"{field} must be {'text' if expected is str else 'true or false, without quotes'}")
    return value


def check_combinations(cluster: Manifest, user: Manifest) -> None:
    """To guess at any of these could mean acting as the wrong user, or trusting the wrong server."""

    def has(*names: str) -> bool:
        return any(name in user or name in cluster for name in names)

    if has("as-uid", "as-groups", "as-user-extra") and not has("as"):
        raise ValueError("as-uid, as-groups and as-user-extra need a user to impersonate; add as")
    if has("token", "tokenFile") and has("username"):
        raise ValueError("the user has both a token and a username; keep one")
    if has("exec") and has("auth-provider"):
        raise ValueError("the user has both exec and auth-provider; keep one")
    if has("client-certificate", "client-certificate-data") and not has("client-key", "client-key-data"):
        raise ValueError("the user has a client-certificate and no client-key; add one")
    if cluster.get("insecure-skip-tls-verify") and has("certificate-authority", "certificate-authority-data"):
        raise ValueError("the cluster has both a certificate-authority and insecure-skip-tls-verify; keep one")
    if plugin := user.get("exec"):
        if not {"command", "apiVersion"} <= plugin.keys():
            raise ValueError("exec needs a command and an apiVersion; add them")
        if not all("name" in item for item in plugin.get("env", [])):
            raise ValueError("an entry of exec.env has no name; add one")
