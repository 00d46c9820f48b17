apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      platformkit.io/always-pull: 'true'
      platformkit.io/domains: heirloom.example.org
      platformkit.io/gpu-taint-key: gpu.platformkit.io/gpu
      platformkit.io/gpu-tainted: 'false'
      platformkit.io/gpu-tier-label: gpu.platformkit.io/tier
      platformkit.io/gpu-tiers: large=nvidia.com/gpu
      platformkit.io/lifted: placement
      platformkit.io/load-balancers: 'true'
      platformkit.io/node-ports: 'true'
      platformkit.io/owners: '["alice@example.com"]'
      platformkit.io/priority-classes: batch
      platformkit.io/registries: images.example.com/heirloom
      platformkit.io/resources: example.com/fpga
      platformkit.io/storage-classes: fast
      platformkit.io/token-seconds: '43200'
      platformkit.io/trusted-namespaces: ''
    labels:
      kubernetes.io/metadata.name: heirloom
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
      pod-security.kubernetes.io/enforce: baseline
      pod-security.kubernetes.io/enforce-version: latest
      pod-security.kubernetes.io/warn: baseline
      pod-security.kubernetes.io/warn-version: latest
    name: heirloom
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      platformkit.io/always-pull: 'true'
      platformkit.io/domains: heirloom.example.org
      platformkit.io/gpu-taint-key: gpu.platformkit.io/gpu
      platformkit.io/gpu-tainted: 'false'
      platformkit.io/gpu-tier-label: gpu.platformkit.io/tier
      platformkit.io/gpu-tiers: large=nvidia.com/gpu
      platformkit.io/lifted: placement
      platformkit.io/load-balancers: 'true'
      platformkit.io/node-ports: 'true'
      platformkit.io/owners: '["alice@example.com"]'
      platformkit.io/priority-classes: batch
      platformkit.io/registries: images.example.com/heirloom
      platformkit.io/resources: example.com/fpga
      platformkit.io/storage-classes: fast
      platformkit.io/token-seconds: '43200'
      platformkit.io/trusted-namespaces: ''
    labels:
      kubernetes.io/metadata.name: heirloom--dev
      platformkit.io/managed: 'true'
      platformkit.io/subnamespace: dev
      platformkit.io/tenant: heirloom
      pod-security.kubernetes.io/enforce: baseline
      pod-security.kubernetes.io/enforce-version: latest
      pod-security.kubernetes.io/warn: baseline
      pod-security.kubernetes.io/warn-version: latest
    name: heirloom--dev
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Namespace
  metadata:
    annotations:
      platformkit.io/always-pull: 'true'
      platformkit.io/domains: heirloom.example.org
      platformkit.io/gpu-taint-key: gpu.platformkit.io/gpu
      platformkit.io/gpu-tainted: 'false'
      platformkit.io/gpu-tier-label: gpu.platformkit.io/tier
      platformkit.io/gpu-tiers: large=nvidia.com/gpu
      platformkit.io/lifted: placement
      platformkit.io/load-balancers: 'true'
      platformkit.io/node-ports: 'true'
      platformkit.io/owners: '["alice@example.com"]'
      platformkit.io/priority-classes: batch
      platformkit.io/registries: images.example.com/heirloom
      platformkit.io/resources: example.com/fpga
      platformkit.io/storage-classes: fast
      platformkit.io/token-seconds: '43200'
      platformkit.io/trusted-namespaces: ''
    labels:
      kubernetes.io/metadata.name: heirloom--old
      platformkit.io/managed: 'true'
      platformkit.io/subnamespace: old
      platformkit.io/tenant: heirloom
      pod-security.kubernetes.io/enforce: baseline
      pod-security.kubernetes.io/enforce-version: latest
      pod-security.kubernetes.io/warn: baseline
      pod-security.kubernetes.io/warn-version: latest
    name: heirloom--old
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--dev
  spec:
    hard:
      configmaps: '250'
      count/controllerrevisions.apps: '300'
      count/cronjobs.batch: '50'
      count/deployments.apps: '50'
      count/horizontalpodautoscalers.autoscaling: '50'
      count/ingresses.networking.k8s.io: '50'
      count/jobs.batch: '250'
      count/leases.coordination.k8s.io: '100'
      count/networkpolicies.networking.k8s.io: '100'
      count/poddisruptionbudgets.policy: '50'
      count/pods: '500'
      count/replicasets.apps: '600'
      count/rolebindings.rbac.authorization.k8s.io: '100'
      count/roles.rbac.authorization.k8s.io: '100'
      count/serviceaccounts: '100'
      count/statefulsets.apps: '25'
      count/subnamespaces.platformkit.io: '200'
      count/webservices.platform.labhub.io: '100'
      persistentvolumeclaims: '50'
      pods: '300'
      replicationcontrollers: '20'
      requests.cpu: '2'
      requests.ephemeral-storage: 8Gi
      requests.memory: 4Gi
      requests.nvidia.com/gpu: '1'
      requests.storage: 25431Mi
      resourcequotas: '50'
      secrets: '250'
      services: '50'
      services.loadbalancers: '0'
      services.nodeports: '0'
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-gpu-large
    namespace: heirloom--dev
  spec:
    hard:
      requests.nvidia.com/gpu: '1'
    scopeSelector:
      matchExpressions:
      - operator: In
        scopeName: PriorityClass
        values:
        - platformkit-gpu-large
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--old
  spec:
    hard:
      configmaps: '250'
      count/controllerrevisions.apps: '300'
      count/cronjobs.batch: '50'
      count/deployments.apps: '50'
      count/horizontalpodautoscalers.autoscaling: '50'
      count/ingresses.networking.k8s.io: '50'
      count/jobs.batch: '250'
      count/leases.coordination.k8s.io: '100'
      count/networkpolicies.networking.k8s.io: '100'
      count/poddisruptionbudgets.policy: '50'
      count/pods: '500'
      count/replicasets.apps: '600'
      count/rolebindings.rbac.authorization.k8s.io: '100'
      count/roles.rbac.authorization.k8s.io: '100'
      count/serviceaccounts: '100'
      count/statefulsets.apps: '25'
      count/subnamespaces.platformkit.io: '200'
      count/webservices.platform.labhub.io: '100'
      persistentvolumeclaims: '50'
      pods: '300'
      replicationcontrollers: '20'
      requests.cpu: '1'
      requests.ephemeral-storage: 4Gi
      requests.memory: 2184Mi
      requests.nvidia.com/gpu: '0'
      requests.storage: 12715Mi
      resourcequotas: '50'
      secrets: '250'
      services: '50'
      services.loadbalancers: '0'
      services.nodeports: '0'
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-gpu-large
    namespace: heirloom--old
  spec:
    hard:
      requests.nvidia.com/gpu: '0'
    scopeSelector:
      matchExpressions:
      - operator: In
        scopeName: PriorityClass
        values:
        - platformkit-gpu-large
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    annotations:
      platformkit.io/slices: '{"heirloom":{"grant":{"cpu":"4500m","ephemeralStorage":"18Gi","gpus.large":"1","loadBalancers":"1","memory":"10104Mi","nodePorts":"2","storage":"58594746Ki"}},"heirloom--dev":{"grant":{"cpu":"2","ephemeralStorage":"8Gi","gpus.large":"1","memory":"4Gi","storage":"25431Mi"}},"heirloom--old":{"grant":{"cpu":"1","ephemeralStorage":"4Gi","memory":"2184Mi","storage":"12715Mi"}}}'
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom
  spec:
    hard:
      configmaps: '250'
      count/controllerrevisions.apps: '300'
      count/cronjobs.batch: '50'
      count/deployments.apps: '50'
      count/horizontalpodautoscalers.autoscaling: '50'
      count/ingresses.networking.k8s.io: '50'
      count/jobs.batch: '250'
      count/leases.coordination.k8s.io: '100'
      count/networkpolicies.networking.k8s.io: '100'
      count/poddisruptionbudgets.policy: '50'
      count/pods: '500'
      count/replicasets.apps: '600'
      count/rolebindings.rbac.authorization.k8s.io: '100'
      count/roles.rbac.authorization.k8s.io: '100'
      count/serviceaccounts: '100'
      count/statefulsets.apps: '25'
      count/subnamespaces.platformkit.io: '200'
      count/webservices.platform.labhub.io: '100'
      persistentvolumeclaims: '50'
      pods: '300'
      replicationcontrollers: '20'
      requests.cpu: 4500m
      requests.ephemeral-storage: 18Gi
      requests.memory: 10104Mi
      requests.nvidia.com/gpu: '1'
      requests.storage: 58594746Ki
      resourcequotas: '50'
      secrets: '250'
      services: '50'
      services.loadbalancers: '1'
      services.nodeports: '2'
- apiVersion: v1
  kind: ResourceQuota
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-gpu-large
    namespace: heirloom
  spec:
    hard:
      requests.nvidia.com/gpu: '1'
    scopeSelector:
      matchExpressions:
      - operator: In
        scopeName: PriorityClass
        values:
        - platformkit-gpu-large
- apiVersion: v1
  kind: LimitRange
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--dev
  spec:
    limits:
    - defaultRequest:
        cpu: 50m
        ephemeral-storage: 64Mi
        memory: 64Mi
      type: Container
- apiVersion: v1
  kind: LimitRange
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--old
  spec:
    limits:
    - defaultRequest:
        cpu: 50m
        ephemeral-storage: 64Mi
        memory: 64Mi
      type: Container
- apiVersion: v1
  kind: LimitRange
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom
  spec:
    limits:
    - defaultRequest:
        cpu: 50m
        ephemeral-storage: 64Mi
        memory: 64Mi
      type: Container
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    generation: 1
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--dev
  spec:
    egress:
    - to:
      - namespaceSelector: {}
      - ipBlock:
          cidr: 0.0.0.0/0
          except:
          - 169.254.0.0/16
          - 100.100.100.200/32
      - ipBlock:
          cidr: ::/0
          except:
          - fe80::/10
          - fd00:ec2::254/128
          - fd20:ce::254/128
    - ports:
      - port: 53
        protocol: UDP
      - port: 53
        protocol: TCP
    ingress:
    - from:
      - namespaceSelector:
          matchLabels:
            platformkit.io/tenant: heirloom
    podSelector: {}
    policyTypes:
    - Ingress
    - Egress
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    generation: 1
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom--old
  spec:
    egress:
    - to:
      - namespaceSelector: {}
      - ipBlock:
          cidr: 0.0.0.0/0
          except:
          - 169.254.0.0/16
          - 100.100.100.200/32
      - ipBlock:
          cidr: ::/0
          except:
          - fe80::/10
          - fd00:ec2::254/128
          - fd20:ce::254/128
    - ports:
      - port: 53
        protocol: UDP
      - port: 53
        protocol: TCP
    ingress:
    - from:
      - namespaceSelector:
          matchLabels:
            platformkit.io/tenant: heirloom
    podSelector: {}
    policyTypes:
    - Ingress
    - Egress
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    generation: 1
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit
    namespace: heirloom
  spec:
    egress:
    - to:
      - namespaceSelector: {}
      - ipBlock:
          cidr: 0.0.0.0/0
          except:
          - 169.254.0.0/16
          - 100.100.100.200/32
      - ipBlock:
          cidr: ::/0
          except:
          - fe80::/10
          - fd00:ec2::254/128
          - fd20:ce::254/128
    - ports:
      - port: 53
        protocol: UDP
      - port: 53
        protocol: TCP
    ingress:
    - from:
      - namespaceSelector:
          matchLabels:
            platformkit.io/tenant: heirloom
    podSelector: {}
    policyTypes:
    - Ingress
    - Egress
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-developer
    namespace: heirloom--dev
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:developer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: heirloom-devs
  - kind: ServiceAccount
    name: deployer
    namespace: heirloom
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-owner
    namespace: heirloom--dev
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:owner
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: alice@example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-viewer
    namespace: heirloom--dev
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:viewer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: CN=Bob, OU=Audit
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-developer
    namespace: heirloom--old
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:developer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: heirloom-devs
  - kind: ServiceAccount
    name: deployer
    namespace: heirloom
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-owner
    namespace: heirloom--old
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:owner
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: alice@example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-viewer
    namespace: heirloom--old
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:viewer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: CN=Bob, OU=Audit
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-developer
    namespace: heirloom
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:developer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: heirloom-devs
  - kind: ServiceAccount
    name: deployer
    namespace: heirloom
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-owner
    namespace: heirloom
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:owner
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: alice@example.com
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/tenant: heirloom
    name: platformkit-viewer
    namespace: heirloom
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: platformkit:viewer
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: CN=Bob, OU=Audit
- apiVersion: platformkit.io/v1alpha1
  kind: Tenant
  metadata:
    generation: 1
    labels:
      cost-centre: '42'
    name: heirloom
  spec:
    allow:
      alwaysPull: true
      counts:
        pods: 300
      domains:
      - heirloom.example.org
      lift:
      - placement
      podSecurity: baseline
      priorityClasses:
      - batch
      registries:
      - images.example.com/heirloom
      resources:
      - example.com/fpga
      storageClasses:
      - fast
      tokenHours: 12
    budget:
      cpu: 7500m
      ephemeralStorage: 30Gi
      gpus:
        large: 2
      loadBalancers: 1
      memory: 16Gi
      namespaces: 4
      nodePorts: 2
      storage: 100G
    developers:
    - group:heirloom-devs
    - serviceaccount:heirloom/deployer
    owners:
    - alice@example.com
    profile: medium
    viewers:
    - CN=Bob, OU=Audit
  status:
    budget:
      cpu: 7500m
      ephemeralStorage: 30Gi
      gpus:
        large: 2
      loadBalancers: 1
      memory: 16Gi
      namespaces: 4
      nodePorts: 2
      storage: 100G
    conditions:
    - lastTransitionTime: '2026-12-25T10:42:41Z'
      message: ''
      reason: Provisioned
      status: 'True'
      type: Ready
    namespaces:
    - heirloom
    - heirloom--dev
    - heirloom--old
    observedGeneration: 1
- apiVersion: platformkit.io/v1alpha1
  kind: Subnamespace
  metadata:
    generation: 1
    name: dev
    namespace: heirloom
  spec:
    budget:
      cpu: '2'
      gpus:
        large: 1
      memory: 4Gi
  status:
    budget:
      cpu: '2'
      ephemeralStorage: 8Gi
      gpus:
        large: 1
      loadBalancers: 0
      memory: 4Gi
      nodePorts: 0
      storage: 25431Mi
    conditions:
    - lastTransitionTime: '2026-12-25T10:42:42Z'
      message: ''
      reason: Provisioned
      status: 'True'
      type: Ready
    namespace: heirloom--dev
    observedGeneration: 1
