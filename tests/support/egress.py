"""What NetworkPolicies allow, worked out from their text. No packet is sent."""

from ipaddress import ip_address, ip_network


def reaches(specs, address, port):
    """Whether a pod that all these policies select may connect to an address that is no pod's."""

    def within(cidr):
        return ip_address(address) in ip_network(cidr)

    def allows(rule):
        blocks = [peer["ipBlock"] for peer in rule.get("to", ()) if "ipBlock" in peer]
        named = any(within(block["cidr"]) and not any(map(within, block.get("except", ()))) for block in blocks)
        return (named or "to" not in rule) and ("ports" not in rule or port in [p["port"] for p in rule["ports"]])

    limiting = [spec for spec in specs if "Egress" in spec["policyTypes"]]
    return not limiting or any(allows(rule) for spec in limiting for rule in spec.get("egress", ()))
