from hypothesis import given
from hypothesis import strategies as st

from tenancy import Platform
from tenancy.planning.hosts import host_suffix, one_label_host

PLATFORM = Platform.new("default", base_domain="example.com")
WORDS = st.lists(st.sampled_from(["a", "b", "xn", "a" * 14, "a" * 22]), min_size=1, max_size=3).map("-".join)
NAMES = st.lists(WORDS, min_size=1, max_size=2).map("--".join).filter(lambda name: len(name) <= 63)


def host(name, namespace):
    return one_label_host(name, host_suffix(namespace, PLATFORM))


def test_a_host_is_the_name_and_the_namespace_where_that_is_not_ambiguous():
    assert host("shop", "acme--dev") == "shop--acme--dev.example.com" != host("shop--acme", "dev")


@given(st.sets(st.tuples(NAMES, NAMES), min_size=20))
def test_each_host_is_one_label_that_a_browser_opens_and_only_its_namespace_has(services):
    labels = {host(*service).removesuffix(".example.com"): service[1] for service in services}
    assert len(labels) == len(services)
    assert all(len(label) <= 63 and "." not in label and not label.startswith("xn--") for label in labels)
    owners = {(label.partition("--")[2], namespace) for label, namespace in labels.items()}
    assert len(dict(owners)) == len(owners)
