"""Guards on what a tenant may hold on to: volumes, credentials and nodes."""

from tenancy.guards import policy
from tenancy.guards.policy import WORKLOADS, Guard, Rule, changed, defaulted, duty, on, own, setting, settings
from tenancy.planning.settings import TOKEN_HOURS

_LEGACY_CLASS = "metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']"
_CLASS_ADVICE = f"""(size(variables.classes) == 0 ? '' : ', or name one of ' + {setting("storage-classes")})"""
_ATTRIBUTES = "volumeAttributesClassName"
_ATTRIBUTES_CLASSES = {"attributesClasses": f"[''] + {settings('volume-attributes-classes')}"}
_NO_SUCH_ATTRIBUTES = (
    f"this tenant may not name that volume attributes class; leave out {_ATTRIBUTES}, "
    "or ask an admin to add it to allow.volumeAttributesClasses"
)
_DISKS = [
    *("awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "fc", "flexVolume", "flocker"),
    *("gcePersistentDisk", "gitRepo", "glusterfs", "iscsi", "nfs", "photonPersistentDisk", "portworxVolume"),
    *("quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume"),
]

CLAIMS = Guard(
    "claims",
    "storage",
    "A claim that picks its volume, by name or by selector; that names a storage or volume attributes class "
    "which is not allowed; or that copies another namespace's data",
    [on("", "persistentvolumeclaims")],
    [
        Rule(
            "volume-name",
            f"""!{changed("spec.volumeName")} || variables.new.spec.?volumeName.orValue('') == '' || variables.binds""",
            "a named volume could hold another tenant's data; leave out volumeName, "
            "and have an admin reserve the volume by its claimRef",
        ),
        Rule(
            "selector",
            "!variables.creating || !has(variables.new.spec.selector)",
            "a selector could pick another tenant's volume; leave it out, "
            "and have an admin reserve the volume by its claimRef",
        ),
        Rule(
            "class",
            f"""!{changed("spec.storageClassName")} || !has(variables.new.spec.storageClassName)
            || variables.new.spec.storageClassName in variables.classes
            || (variables.creating ? {defaulted("storageClassName")} : variables.binds)""",
            "this tenant may not name that storage class; leave out storageClassName to get the default",
            _CLASS_ADVICE,
        ),
        Rule(
            "legacy-class",
            f"""!variables.new.{_LEGACY_CLASS}.hasValue() || variables.new.{_LEGACY_CLASS}.value() in variables.classes
            || (!variables.creating && variables.new.{_LEGACY_CLASS} == variables.old.{_LEGACY_CLASS})""",
            "this tenant may not name that storage class; leave out the storage-class annotation to get the default",
            _CLASS_ADVICE,
        ),
        # Going back to the class that the volume has is how a failed change is cancelled.
        Rule(
            "attributes-class",
            f"""!{changed(f"spec.{_ATTRIBUTES}")}
            || variables.new.spec.?{_ATTRIBUTES}.orValue('') in variables.attributesClasses
            || (!variables.creating
            && variables.new.spec.?{_ATTRIBUTES} == variables.old.?status.?currentVolumeAttributesClassName)""",
            _NO_SUCH_ATTRIBUTES,
        ),
        Rule(
            "ebs-annotation",
            policy.none_added("^ebs[.]csi[.]aws[.]com/(volumeType|type|iops|throughput)$"),
            "this annotation would change the disk's type or speed; leave it out, "
            "and ask an admin for a class in allow.volumeAttributesClasses",
        ),
        Rule(
            "data-source",
            """!variables.creating
            || variables.new.spec.?dataSourceRef.?namespace.orValue('') in ['', variables.namespaceName]""",
            "a claim may copy data only from its own namespace; leave out dataSourceRef.namespace",
        ),
    ],
    {
        **policy.ADDED,
        **_ATTRIBUTES_CLASSES,
        "classes": settings("storage-classes"),
        "binds": f"!variables.creating && {duty('update', 'persistentvolumes')}",
    },
)

DISKS = Guard(
    "disks",
    "storage",
    "A pod that mounts a network or cloud disk with no claim, which `baseline` Pod Security would admit; "
    "a claim template with a volume attributes class that is not allowed",
    [on("", "pods", operations=["CREATE"]), on("apps", "statefulsets", operations=["CREATE"])],
    [
        Rule(
            "inline",
            f"variables.new.spec.?volumes.orValue([]).all(volume, volume.all(source, !(source in {_DISKS})))",
            "a disk that a pod names itself could hold another tenant's data; mount a PersistentVolumeClaim",
        ),
        # `claims` would refuse the claim too, but only a controller would hear of it.
        Rule(
            "attributes-class",
            f"variables.templates.all(t, t.?spec.?{_ATTRIBUTES}.orValue('') in variables.attributesClasses)",
            _NO_SUCH_ATTRIBUTES,
        ),
    ],
    {
        **_ATTRIBUTES_CLASSES,
        "templates": """variables.new.spec.?volumeClaimTemplates.orValue([])
            + variables.new.spec.?volumes.orValue([]).filter(v, has(v.ephemeral))
            .map(v, v.ephemeral.volumeClaimTemplate)""",
    },
    shares=WORKLOADS,
)

# The life of the token that every pod gets. The server stretches exactly this one to a year, for old clients.
_MOUNTED = 3607
_LONGEST = "'; set expirationSeconds to at most ' + string(variables.longest)"

TOKENS = Guard(
    "tokens",
    "credentials",
    "Tokens that outlive `allow.tokenHours`, requested or projected; legacy token Secrets; a token that one of the "
    "tenant's service accounts requests",
    [on("", "serviceaccounts/token", "secrets", "pods", operations=["CREATE"])],
    [
        Rule(
            "request",
            """!variables.requested || variables.node || (variables.seconds <= variables.longest
            && !(variables.seconds == variables.mounted && has(variables.new.spec.boundObjectRef)))""",
            "this token would live too long",
            _LONGEST,
        ),
        # Or a token that a member took would outlast their removal, by renewing itself.
        Rule(
            "by-account",
            f"""!variables.requested || !variables.isAccount || {setting("token-requests")} == 'true'
            || ![request.userInfo.username.split(':')[2]].all(home, {own("home")})""",
            "a tenant's service account may not request tokens; mount a projected token, "
            "or ask an admin for allow.tokenRequests",
            audited=False,
        ),
        Rule(
            "projected",
            """variables.resource != 'pods' || variables.new.spec.?volumes.orValue([]).all(volume,
            volume.?projected.?sources.orValue([]).all(source, !has(source.serviceAccountToken)
            || source.serviceAccountToken.expirationSeconds <= [variables.longest, variables.mounted].max()))""",
            "a projected token would live too long",
            _LONGEST,
        ),
        Rule(
            "secret",
            "variables.resource != 'secrets' || variables.new.type != 'kubernetes.io/service-account-token'",
            "the token in such a Secret never expires; use kubectl create token, or a projected volume",
        ),
    ],
    {
        "requested": "variables.resource == 'serviceaccounts'",
        "seconds": "variables.new.spec.expirationSeconds",
        "mounted": str(_MOUNTED),
        "longest": f"int({setting('token-seconds', TOKEN_HOURS * 3600)})",
    },
    shares=WORKLOADS,
)

DRAINS = Guard(
    "drains",
    "fairness",
    "A PodDisruptionBudget that by its own terms never lets a node drain; a pod that tells Karpenter not to disrupt it",
    [on("policy", "poddisruptionbudgets"), on("", "pods")],
    [
        Rule(
            "budget",
            f"""variables.isPod || variables.mayBlock || !{changed("spec")} || (has(variables.new.spec.maxUnavailable)
            ? !string(variables.new.spec.maxUnavailable).matches('^0+%?$')
            : !string(variables.new.spec.?minAvailable.orValue('100%')).matches('^0*100%$'))""",
            "this budget would never let a node drain; set maxUnavailable to 1 or more, or minAvailable below 100%",
        ),
        Rule(
            "karpenter",
            """!variables.isPod || variables.mayBlock || variables.addedAnnotations.all(key,
            !key.matches('^karpenter[.]sh/do-not-(disrupt|evict)$') || variables.annotations[key] == 'false')""",
            "with karpenter.sh/do-not-disrupt, Karpenter could never drain the node; leave it out, "
            "and use a PodDisruptionBudget or a longer terminationGracePeriodSeconds",
        ),
    ],
    {**policy.ADDED, "isPod": "variables.resource == 'pods'", "mayBlock": f"{setting('block-drains')} == 'true'"},
    shares=WORKLOADS,
)
