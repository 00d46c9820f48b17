# docs/troubleshooting.md has an entry for each alert.
# Any pod can export our names, so each rule leaves out the series that were scraped in another namespace.
groups:
  - name: platformkit
    rules:
      - alert: PlatformkitControllerDown
        expr: absent(leader_election_master_status{namespace=~"platformkit-system|", name="platformkit"} == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No platformkit controller leads, or none is scraped. Removals and expiry wait.
          description: Run `platformkit doctor install`, and see `kubectl -n platformkit-system get pods`.
      - alert: PlatformkitRemovalStuck
        expr: >-
          max by (tenant) (platformkit_tenant_removal_pending{namespace=~"platformkit-system|"} or platformkit_tenant_state{namespace=~"platformkit-system|", reason="RemovalBlocked"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Someone who lost their role in tenant {{ $labels.tenant }} may still have access.
          description: See `kubectl describe pktenant {{ $labels.tenant }}`, and the controller's log.
      - alert: PlatformkitTenantStalled
        expr: max by (tenant) (platformkit_tenant_state{namespace=~"platformkit-system|", state!="Ready", reason!="RemovalBlocked"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Tenant {{ $labels.tenant }} is not Ready.
          description: See `kubectl describe pktenant {{ $labels.tenant }}`.
      - alert: PlatformkitOverdue
        expr: max by (tenant) (platformkit_tenant_overdue{namespace=~"platformkit-system|"})
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Tenant {{ $labels.tenant }} has a namespace, Membership or approval that is past its time.
          description: Run `platformkit doctor expiry`, which names it.
      # Not GPUs, namespaces or load balancers: to use all of a few is usual.
      - alert: PlatformkitBudgetNearlyUsed
        expr: >-
          max by (tenant, resource) (
            platformkit_tenant_used{namespace=~"platformkit-system|", resource=~"cpu|memory|storage"} / (platformkit_tenant_budget{namespace=~"platformkit-system|"} > 0)
          ) > 0.9
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Tenant {{ $labels.tenant }} requests {{ $value | humanizePercentage }} of its {{ $labels.resource }}.
          description: Run `platformkit tenant show {{ $labels.tenant }}`.
      # Other operators export the same names, and only our targets have this Lease.
      - alert: PlatformkitReconcileErrors
        expr: >-
          max by (controller) (
            rate(controller_runtime_reconcile_errors_total{controller!="webservice"}[10m])
            / sum without (result) (rate(controller_runtime_reconcile_total[10m]))
            and on (job, instance) leader_election_master_status{namespace=~"platformkit-system|", name="platformkit"}
          ) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Most reconciles of platformkit's {{ $labels.controller }} controller fail.
          description: Search the controller's log for "reconcile failed", which gives the cause.
  - name: platformkit-verify
    rules:
      - alert: PlatformkitIsolationBreached
        expr: max(platformkit_verify_outcome{namespace=~"platformkit-system|", outcome="breached"}) == 1
        labels:
          severity: critical
        annotations:
          summary: The scheduled verify found that isolation is breached.
          description: Run `platformkit verify`, which names each cause and its fix.
      - alert: PlatformkitIsolationNotProved
        expr: max(platformkit_verify_outcome{namespace=~"platformkit-system|", outcome="unknown"}) == 1
        labels:
          severity: warning
        annotations:
          summary: The scheduled verify could not tell whether isolation holds.
          description: Run `platformkit verify`, and read what is under "COULD NOT TELL".
      - alert: PlatformkitVerifyNotRun
        expr: time() > max(platformkit_verify_due_timestamp_seconds{namespace=~"platformkit-system|"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The scheduled verify has recorded no result in time.
          description: See `kubectl -n platformkit-system get cronjobs,jobs,pods`, and the log of the last Job.
