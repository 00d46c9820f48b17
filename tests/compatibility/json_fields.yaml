backup: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string', .kind
    string]
budget approve: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  '.warnings[] string']
budget deny: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
budget list: ['.requests[].budget.cpu string', '.requests[].expires string', '.requests[].message string', '.requests[].name
    string', '.requests[].namespace present', '.requests[].reason string', '.requests[].state string', '.requests[].tenant
    string', '.requests[].uid string', '.requests[].version string']
budget request: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
capacity: [.nodes.schedulable number, .nodes.unschedulable object, '.resources[].budgeted number', '.resources[].offered number',
  '.resources[].requested number', '.resources[].resource string', .tenants number, '.warnings[] string']
check: ['.blindSpots[] string', .cannotBeGranted array, '.findings[].adminFix present', '.findings[].grant.allow.podSecurity
    string', '.findings[].message string', '.findings[].namespace string', '.findings[].object string', '.findings[].outcome
    string', '.findings[].risk string', '.findings[].rule string', .needsPlatform array, .outcome string, '.risks[] string',
  .tenant string, .tenantPatch.spec.allow.podSecurity string]
crd apply: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace present',
  .warnings array]
crd diff: ['.differences[].breaking boolean', '.differences[].crd string', '.differences[].field string', '.differences[].message
    string', '.differences[].version string']
crd migrate: [.crd string, '.retired[] string', .rewritten number, .version string]
crd print: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string', .kind
    string]
doctor: ['.checks[].findings[].cause string', '.checks[].findings[].code string', '.checks[].findings[].nextStep string',
  '.checks[].findings[].severity string', '.checks[].findings[].subject string', '.checks[].name string', '.checks[].status
    string', .measurements.admissionWebhooks number, .measurements.clusterRoleBindings number, .measurements.controller string,
  .measurements.cpuCores number, .measurements.guardsInForce string, .measurements.heapMiB number, .measurements.installedVersion
    string, .measurements.kubernetesVersion string, .measurements.requestsInFlight number, .measurements.requestsPerSecond
    number, .measurements.windowSeconds number]
install: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string', .kind
    string]
member add: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
member list: ['.members[].expires string', '.members[].message string', '.members[].namespaces[] string', '.members[].role
    string', '.members[].source string', '.members[].subject string', '.members[].tenant string']
member readmit: ['.installed.changes[].action string', '.installed.changes[].kind string', '.installed.changes[].name string',
  '.installed.changes[].namespace string', .installed.warnings array, .tenants array]
member remove: ['.installed.changes[].action string', '.installed.changes[].kind string', '.installed.changes[].name string',
  '.installed.changes[].namespace string', '.installed.warnings[] string', '.tenants[].changes[].action string', '.tenants[].changes[].kind
    string', '.tenants[].changes[].name string', '.tenants[].changes[].namespace string', '.tenants[].error present', '.tenants[].tenant
    string', '.tenants[].warnings array']
namespace create: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
namespace delete: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
namespace expire: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
namespace extend: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
namespace list: ['.namespaces[].budget.cpu string', '.namespaces[].budget.ephemeralStorage string', '.namespaces[].budget.gpus.large
    number', '.namespaces[].budget.loadBalancers number', '.namespaces[].budget.memory string', '.namespaces[].budget.namespaces
    present', '.namespaces[].budget.nodePorts number', '.namespaces[].budget.storage string', '.namespaces[].expires string',
  '.namespaces[].message string', '.namespaces[].name string', '.namespaces[].refused array', '.namespaces[].remaining.cpu
    string', '.namespaces[].remaining.ephemeralStorage string', '.namespaces[].remaining.gpus.large number', '.namespaces[].remaining.loadBalancers
    number', '.namespaces[].remaining.memory string', '.namespaces[].remaining.namespaces present', '.namespaces[].remaining.nodePorts
    number', '.namespaces[].remaining.storage string', '.namespaces[].slice present', '.namespaces[].state string', '.namespaces[].tenant
    string', '.namespaces[].used.cpu string', '.namespaces[].used.ephemeralStorage string', '.namespaces[].used.gpus.large
    number', '.namespaces[].used.loadBalancers number', '.namespaces[].used.memory string', '.namespaces[].used.namespaces
    present', '.namespaces[].used.nodePorts number', '.namespaces[].used.storage string']
nodes label: ['.nodes[].changes.labels.gpu.platformkit.io/tier string', '.nodes[].changes.labels.gpu.platformkit.io/vram string',
  '.nodes[].changes.labels.gpu.platformkit.io/vram-gib string', '.nodes[].changes.taints.gpu.platformkit.io/gpu boolean',
  '.nodes[].gpu.card string', '.nodes[].gpu.tier string', '.nodes[].gpu.vramGib number', '.nodes[].gpu.why string', '.nodes[].name
    string']
nodes list: ['.nodes[].changes.labels.gpu.platformkit.io/tier string', '.nodes[].changes.labels.gpu.platformkit.io/vram string',
  '.nodes[].changes.labels.gpu.platformkit.io/vram-gib string', '.nodes[].changes.taints object', '.nodes[].gpu.card string',
  '.nodes[].gpu.tier string', '.nodes[].gpu.vramGib number', '.nodes[].gpu.why string', '.nodes[].name string']
restore: ['.installed.changes[].action string', '.installed.changes[].kind string', '.installed.changes[].name string', '.installed.changes[].namespace
    present', .installed.warnings array, '.tenants[].changes array', '.tenants[].error present', '.tenants[].tenant string',
  '.tenants[].warnings array']
sandbox down: [.running boolean]
sandbox env: [.KUBECACHEDIR string, .KUBECONFIG string, .PATH string]
sandbox status: [.kubeconfig string, .kubernetes string, .node boolean, .running boolean, .server string]
sandbox up: [.kubeconfig string, .kubernetes string, .node boolean, .running boolean, .server string]
tenant apply: ['.installed.changes[].action string', '.installed.changes[].kind string', '.installed.changes[].name string',
  '.installed.changes[].namespace present', .installed.warnings array, '.tenants[].changes[].action string', '.tenants[].changes[].kind
    string', '.tenants[].changes[].name string', '.tenants[].changes[].namespace string', '.tenants[].error present', '.tenants[].tenant
    string', '.tenants[].warnings[] string']
tenant create: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
tenant delete: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
tenant diff: ['.installed.changes[].action string', '.installed.changes[].kind string', '.installed.changes[].name string',
  '.installed.changes[].namespace present', .installed.warnings array, '.tenants[].changes[].action string', '.tenants[].changes[].kind
    string', '.tenants[].changes[].name string', '.tenants[].changes[].namespace string', '.tenants[].error present', '.tenants[].tenant
    string', '.tenants[].warnings[] string']
tenant import: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string',
  .kind string]
tenant list: ['.tenants[].allowed object', '.tenants[].budget.cpu string', '.tenants[].budget.ephemeralStorage string', '.tenants[].budget.gpus.large
    number', '.tenants[].budget.loadBalancers number', '.tenants[].budget.memory string', '.tenants[].budget.namespaces number',
  '.tenants[].budget.nodePorts number', '.tenants[].budget.storage string', '.tenants[].message string', '.tenants[].name
    string', '.tenants[].namespaces[].budget.cpu string', '.tenants[].namespaces[].budget.ephemeralStorage string', '.tenants[].namespaces[].budget.gpus.large
    number', '.tenants[].namespaces[].budget.loadBalancers number', '.tenants[].namespaces[].budget.memory string', '.tenants[].namespaces[].budget.namespaces
    present', '.tenants[].namespaces[].budget.nodePorts number', '.tenants[].namespaces[].budget.storage string', '.tenants[].namespaces[].expires
    string', '.tenants[].namespaces[].message string', '.tenants[].namespaces[].name string', '.tenants[].namespaces[].refused
    array', '.tenants[].namespaces[].remaining.cpu string', '.tenants[].namespaces[].remaining.ephemeralStorage string', '.tenants[].namespaces[].remaining.gpus.large
    number', '.tenants[].namespaces[].remaining.loadBalancers number', '.tenants[].namespaces[].remaining.memory string',
  '.tenants[].namespaces[].remaining.namespaces present', '.tenants[].namespaces[].remaining.nodePorts number', '.tenants[].namespaces[].remaining.storage
    string', '.tenants[].namespaces[].slice present', '.tenants[].namespaces[].state string', '.tenants[].namespaces[].tenant
    string', '.tenants[].namespaces[].used.cpu string', '.tenants[].namespaces[].used.ephemeralStorage string', '.tenants[].namespaces[].used.gpus.large
    number', '.tenants[].namespaces[].used.loadBalancers number', '.tenants[].namespaces[].used.memory string', '.tenants[].namespaces[].used.namespaces
    present', '.tenants[].namespaces[].used.nodePorts number', '.tenants[].namespaces[].used.storage string', '.tenants[].offered
    object', '.tenants[].remaining.cpu string', '.tenants[].remaining.ephemeralStorage string', '.tenants[].remaining.gpus.large
    number', '.tenants[].remaining.loadBalancers number', '.tenants[].remaining.memory string', '.tenants[].remaining.namespaces
    number', '.tenants[].remaining.nodePorts number', '.tenants[].remaining.storage string', '.tenants[].spec.allow object',
  '.tenants[].spec.budget.cpu string', '.tenants[].spec.budget.gpus.large number', '.tenants[].spec.developers array', '.tenants[].spec.owners[]
    string', '.tenants[].spec.profile string', '.tenants[].spec.viewers array', '.tenants[].state string', '.tenants[].used.cpu
    string', '.tenants[].used.ephemeralStorage string', '.tenants[].used.gpus.large number', '.tenants[].used.loadBalancers
    number', '.tenants[].used.memory string', '.tenants[].used.namespaces number', '.tenants[].used.nodePorts number', '.tenants[].used.storage
    string']
tenant release: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  '.warnings[] string']
tenant render: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string',
  .kind string]
tenant resume: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
tenant show: [.allowed object, .budget.cpu string, .budget.ephemeralStorage string, .budget.gpus.large number, .budget.loadBalancers
    number, .budget.memory string, .budget.namespaces number, .budget.nodePorts number, .budget.storage string, .message string,
  .name string, '.namespaces[].budget.cpu string', '.namespaces[].budget.ephemeralStorage string', '.namespaces[].budget.gpus.large
    number', '.namespaces[].budget.loadBalancers number', '.namespaces[].budget.memory string', '.namespaces[].budget.namespaces
    present', '.namespaces[].budget.nodePorts number', '.namespaces[].budget.storage string', '.namespaces[].expires string',
  '.namespaces[].message string', '.namespaces[].name string', '.namespaces[].refused array', '.namespaces[].remaining.cpu
    string', '.namespaces[].remaining.ephemeralStorage string', '.namespaces[].remaining.gpus.large number', '.namespaces[].remaining.loadBalancers
    number', '.namespaces[].remaining.memory string', '.namespaces[].remaining.namespaces present', '.namespaces[].remaining.nodePorts
    number', '.namespaces[].remaining.storage string', '.namespaces[].slice present', '.namespaces[].state string', '.namespaces[].tenant
    string', '.namespaces[].used.cpu string', '.namespaces[].used.ephemeralStorage string', '.namespaces[].used.gpus.large
    number', '.namespaces[].used.loadBalancers number', '.namespaces[].used.memory string', '.namespaces[].used.namespaces
    present', '.namespaces[].used.nodePorts number', '.namespaces[].used.storage string', '.offered.gpuTiers[].minGib number',
  '.offered.gpuTiers[].name string', '.offered.gpuTiers[].resource string', .offered.profiles.large.cpu string, .offered.profiles.large.ephemeralStorage
    string, .offered.profiles.large.loadBalancers number, .offered.profiles.large.memory string, .offered.profiles.large.namespaces
    number, .offered.profiles.large.nodePorts number, .offered.profiles.large.storage string, .offered.profiles.medium.cpu
    string, .offered.profiles.medium.ephemeralStorage string, .offered.profiles.medium.loadBalancers number, .offered.profiles.medium.memory
    string, .offered.profiles.medium.namespaces number, .offered.profiles.medium.nodePorts number, .offered.profiles.medium.storage
    string, .offered.profiles.small.cpu string, .offered.profiles.small.ephemeralStorage string, .offered.profiles.small.loadBalancers
    number, .offered.profiles.small.memory string, .offered.profiles.small.namespaces number, .offered.profiles.small.nodePorts
    number, .offered.profiles.small.storage string, .remaining.cpu string, .remaining.ephemeralStorage string, .remaining.gpus.large
    number, .remaining.loadBalancers number, .remaining.memory string, .remaining.namespaces number, .remaining.nodePorts
    number, .remaining.storage string, .spec.allow object, .spec.budget.cpu string, .spec.budget.gpus.large number, .spec.developers
    array, '.spec.owners[] string', .spec.profile string, .spec.viewers array, .state string, .used.cpu string, .used.ephemeralStorage
    string, .used.gpus.large number, .used.loadBalancers number, .used.memory string, .used.namespaces number, .used.nodePorts
    number, .used.storage string]
tenant suspend: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace string',
  .warnings array]
uninstall: ['.changes[].action string', '.changes[].kind string', '.changes[].name string', '.changes[].namespace present',
  '.warnings[] string']
verify: ['.benchmarks[].name string', '.benchmarks[].outcome string', '.benchmarks[].title string', '.blindSpots[] string',
  .counts.breached number, .counts.holds number, .counts.lifted number, .counts.opened number, .counts.unknown number, '.findings[].check
    string', '.findings[].fix string', '.findings[].heldBy present', '.findings[].message string', '.findings[].namespace
    string', '.findings[].object string', '.findings[].outcome string', '.findings[].reaches present', '.findings[].tenants[]
    string', .matrix.acme.(cluster) string, .matrix.acme.(system) string, .matrix.acme.acme string, .networkTested boolean,
  .outcome string, .shortened number, .summary string, '.tenants[] string']
webservice eject: [.apiVersion string, '.items[].apiVersion string', '.items[].kind string', '.items[].metadata.name string',
  .kind string]
webservice hatches: ['.fields[].field string', '.fields[].tenants[] string', '.webServices[].fields[] string', '.webServices[].name
    string', '.webServices[].namespace string', '.webServices[].tenant string']
