# Written by `python -m charts.generate`. Do not edit.
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: platformkit
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: controller:platformkit
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  rules:
  - apiGroups:
    - platformkit.io
    resources:
    - tenants
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - platformkit.io
    resources:
    - tenants/status
    verbs:
    - patch
  - apiGroups:
    - ''
    resources:
    - namespaces
    verbs:
    - list
    - watch
  - apiGroups:
    - platformkit.io
    resources:
    - subnamespaces
    verbs:
    - list
    - watch
  - apiGroups:
    - platformkit.io
    resources:
    - memberships
    verbs:
    - list
    - watch
  - apiGroups:
    - platformkit.io
    resources:
    - budgetrequests
    verbs:
    - list
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ''
    resources:
    - limitranges
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - resourcequotas
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - secrets
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - configmaps
    verbs:
    - list
    - watch
  - apiGroups:
    - platformkit.io
    resources:
    - platforms
    verbs:
    - list
    - watch
  - apiGroups:
    - apiextensions.k8s.io
    resources:
    - customresourcedefinitions
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - nodes
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - services
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - networking.k8s.io
    resources:
    - ingresses
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - httproutes
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - grpcroutes
    verbs:
    - list
    - watch
  - apiGroups:
    - scheduling.k8s.io
    resources:
    - priorityclasses
    verbs:
    - list
    - watch
  - apiGroups:
    - resource.k8s.io
    resources:
    - deviceclasses
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    verbs:
    - list
    - watch
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - events
    verbs:
    - create
    - list
    - patch
    - watch
  - apiGroups:
    - resource.k8s.io
    resources:
    - resourceslices
    verbs:
    - list
    - watch
  - apiGroups:
    - platform.labhub.io
    resources:
    - webservices
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - platform.labhub.io
    resources:
    - webservices/status
    verbs:
    - patch
  - apiGroups:
    - platform.labhub.io
    resources:
    - webservices/finalizers
    verbs:
    - update
  - apiGroups:
    - resource.k8s.io
    resources:
    - resourceclaimtemplates
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - apps
    resources:
    - deployments
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - watch
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - list
    - watch
  - apiGroups:
    - gateway.networking.k8s.io
    resources:
    - gateways
    verbs:
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - namespaces
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - resourcequotas
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - limitranges
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - networking.k8s.io
    resources:
    - networkpolicies
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - rolebindings
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - secrets
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - configmaps
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - scheduling.k8s.io
    resources:
    - priorityclasses
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - resource.k8s.io
    resources:
    - deviceclasses
    verbs:
    - get
    - create
    - patch
    - delete
  - apiGroups:
    - ''
    resources:
    - resourcequotas/status
    verbs:
    - patch
  - apiGroups:
    - ''
    resources:
    - serviceaccounts
    verbs:
    - create
  - apiGroups:
    - platformkit.io
    resources:
    - subnamespaces/status
    - memberships/status
    - budgetrequests/status
    verbs:
    - patch
  - apiGroups:
    - platformkit.io
    resources:
    - subnamespaces
    verbs:
    - get
    - patch
    - delete
  - apiGroups:
    - platformkit.io
    resources:
    - memberships
    - budgetrequests
    verbs:
    - delete
  - apiGroups:
    - ''
    resources:
    - pods
    - replicationcontrollers
    verbs:
    - list
  - apiGroups:
    - apps
    resources:
    - daemonsets
    - deployments
    - replicasets
    - statefulsets
    verbs:
    - list
  - apiGroups:
    - batch
    resources:
    - cronjobs
    - jobs
    verbs:
    - list
  - apiGroups:
    - autoscaling
    resources:
    - horizontalpodautoscalers
    verbs:
    - list
  - apiGroups:
    - ''
    resources:
    - podtemplates
    verbs:
    - create
  - apiGroups:
    - ''
    resources:
    - persistentvolumeclaims
    - services
    verbs:
    - list
  - apiGroups:
    - resource.k8s.io
    resources:
    - resourceclaims
    verbs:
    - list
  - apiGroups:
    - capsule.clastix.io
    resources:
    - tenants
    verbs:
    - get
    - list
    - patch
  - apiGroups:
    - capsule.clastix.io
    resources:
    - tenants/status
    verbs:
    - get
    - patch
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    - clusterroles
    verbs:
    - bind
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - roles
    verbs:
    - escalate
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterrolebindings
    verbs:
    - patch
    resourceNames:
    - platformkit-platform-viewer
  - apiGroups:
    - rbac.authorization.k8s.io
    resources:
    - clusterroles
    verbs:
    - patch
    - escalate
    resourceNames:
    - platformkit:kinds-write
    - platformkit:kinds-read
  - apiGroups:
    - ''
    resources:
    - nodes
    verbs:
    - get
    - patch
  - apiGroups:
    - platform.labhub.io
    resources:
    - webservices
    verbs:
    - patch
  - apiGroups:
    - authentication.k8s.io
    resources:
    - tokenreviews
    verbs:
    - create
  - apiGroups:
    - authorization.k8s.io
    resources:
    - subjectaccessreviews
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: controller:platformkit
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: ClusterRole
    name: controller:platformkit
  subjects:
  - kind: ServiceAccount
    name: platformkit
    namespace: platformkit-system
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    name: controller:platformkit
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  rules:
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    resourceNames:
    - platformkit
    verbs:
    - get
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    name: controller:platformkit
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: controller:platformkit
  subjects:
  - kind: ServiceAccount
    name: platformkit
    namespace: platformkit-system
- apiVersion: v1
  kind: Service
  metadata:
    name: platformkit-metrics
    namespace: platformkit-system
    labels:
      app.kubernetes.io/name: platformkit
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  spec:
    selector:
      app.kubernetes.io/name: platformkit
    ports:
    - name: metrics
      port: 8080
      targetPort: metrics
    publishNotReadyAddresses: true
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata:
    name: platformkit-metrics-reader
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  rules:
  - nonResourceURLs:
    - /metrics
    verbs:
    - get
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    name: platformkit-controller
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  spec:
    podSelector:
      matchLabels:
        app.kubernetes.io/name: platformkit
    policyTypes:
    - Ingress
    ingress:
    - from:
      - namespaceSelector:
          matchExpressions:
          - key: platformkit.io/tenant
            operator: DoesNotExist
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    name: platformkit
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  spec:
    selector:
      matchLabels:
        app.kubernetes.io/name: platformkit
    maxUnavailable: 1
    unhealthyPodEvictionPolicy: AlwaysAllow
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: platformkit
    namespace: platformkit-system
    labels:
      platformkit.io/managed: 'true'
      platformkit.io/component: addon
    annotations:
      platformkit.io/version: '0.4.0'
      platformkit.io/gitops: 'true'
  spec:
    replicas: 2
    selector:
      matchLabels:
        app.kubernetes.io/name: platformkit
    template:
      metadata:
        labels:
          app.kubernetes.io/name: platformkit
      spec:
        serviceAccountName: platformkit
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          seccompProfile:
            type: RuntimeDefault
        topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: platformkit
        terminationGracePeriodSeconds: 30
        containers:
        - name: controller
          image: IMAGE
          command:
          - platformkit
          - controller
          args:
          - --leader-elect
          - --health-address=:8081
          - --metrics-address=:8080
          - --log-format=json
          ports:
          - name: health
            containerPort: 8081
          - name: metrics
            containerPort: 8080
          startupProbe:
            httpGet:
              path: /healthz
              port: health
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
              - ALL
          volumeMounts:
          - name: tmp
            mountPath: /tmp
        volumes:
        - name: tmp
          emptyDir: {}
