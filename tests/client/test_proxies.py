import pytest

from platformkit.client.proxies import proxy_for


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.lower(), raising=False)
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")


@pytest.mark.parametrize(
    ("no_proxy", "server", "proxied"),
    [
        ("corp.example", "corp.example", False),
        ("corp.example", "api.CORP.example", False),
        ("corp.example", "notcorp.example", True),
        (".corp.example", "corp.example", True),
        ("*.corp.example", "api.corp.example", False),
        ("corp.example:443", "corp.example", False),
        ("corp.example:443", "corp.example:6443", True),
        ("other, *", "corp.example", False),
        ("10.0.0.0/8", "10.1.2.3", False),
        ("2.3", "10.1.2.3", True),
        ("[fd00::1]:6443", "[fd00:0::1]:6443", False),
        ("fd00::1", "[fd00::1]:6443", False),
        ("", "127.0.0.2", False),
    ],
)
def test_no_proxy_is_read_as_go_reads_it(monkeypatch, no_proxy, server, proxied):
    monkeypatch.setenv("no_proxy", no_proxy)
    assert bool(proxy_for(f"https://{server}")) == proxied


def test_the_kubeconfig_wins_over_upper_case_which_wins_over_lower_case(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:1")
    assert proxy_for("https://corp.example").port == 1
    assert proxy_for("https://localhost", "http://127.0.0.1:2").port == 2
    assert proxy_for("http://corp.example") is None
