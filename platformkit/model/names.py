"""The forms of Kubernetes names, as patterns that Python, pydantic and the API server all read alike. Unanchored."""

DNS_LABEL = r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"
"""The name of a namespace, for one: at most 63 characters, and no dot."""

DNS_SUBDOMAIN_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
"""What stands between two dots of a subdomain: a label of any length."""

DNS_SUBDOMAIN = rf"{DNS_SUBDOMAIN_PART}(\.{DNS_SUBDOMAIN_PART})*"
"""The name of most objects. Kubernetes limits only the whole, to 253 characters, which the pattern does not check."""
