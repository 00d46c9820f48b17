"""The guard on dedicated nodes. A pool's taint keeps pods off, so only its tenants may tolerate it."""

from platformkit.nodes.settings import POOL_KEY
from tenancy.guards.policy import WORKLOADS, Guard, Rule, confined, leaves_open, on, setting, settings

_HELD = f"{setting('only-node-pools')} == 'true'"
_ADVICE = """(size(variables.pools) == 0 ? '; it has none yet, so ask an admin for allow.nodePools'
    : '; add to its spec: ' + variables.pools.map(pool, 'nodeSelector: {' + pool[0] + ': "' + pool[1]
    + '"}, tolerations: [{key: ' + pool[2] + ', value: "' + pool[3] + '"}]').join('; or '))"""

POOLS = Guard(
    "node-pools",
    None,
    "Tolerating the taint of a node pool that the tenant was not given; "
    "a pod that could run outside its pools, with `allow.onlyNodePools`",
    [on("", "pods")],
    [
        # Our own key is closed before a pool has it, so that no pod can lie in wait for one.
        Rule(
            "toleration",
            f"""variables.addedTolerations.all(t, t.?operator.orValue('') in ['', 'Equal']
            ? [t.?key.orValue('') + '=' + t.?value.orValue('')].all(taint, !(taint in variables.foreign)
            && (!taint.startsWith('{POOL_KEY}=') || variables.pools.exists(pool, pool[2] + '=' + pool[3] == taint)))
            : !(variables.foreign + ['{POOL_KEY}=']).exists(taint, taint.startsWith(t.?key.orValue('') + '=')))""",
            "this toleration could match a node pool that the tenant was not given; take it out, give it the value "
            "of your own pool, or ask an admin for allow.nodePools",
        ),
        Rule(
            "selector",
            f"""!variables.creating || !({_HELD}) || (variables.willBeFilledIn && size(variables.onlyPool) == 1)
            || {confined("variables.pools.exists(pool, pool[0] == key && pool[1] == value)")}""",
            "this tenant's pods must select one of its node pools, by selector or required node affinity",
            _ADVICE,
        ),
    ],
    {
        "foreign": settings("foreign-taints"),
        # Each is its label's key and value, and its taint's.
        "pools": f"{settings('node-pools')}.map(pool, pool.split('='))",
        "selectedPools": f"variables.pools.filter(pool, {confined('pool[0] == key && pool[1] == value')})",
        "possiblePools": f"""size(variables.selectedPools) > 0 ? variables.selectedPools
            : variables.pools.filter(pool, {leaves_open("pool[0]", "pool[1]")})""",
        # The pool that is filled in, as a list of one or none.
        "onlyPool": f"variables.possiblePools.filter(pool, {_HELD} && size(variables.possiblePools) == 1)",
    },
    shares=WORKLOADS,
)
