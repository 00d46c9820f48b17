#!/bin/sh
# Two tenants on a real, throwaway control plane, and the proof that they are kept apart. Run it with `make demo`.
set -eu

PLATFORMKIT_SANDBOX_DIR=$(mktemp -d)
export PLATFORMKIT_SANDBOX_DIR
trap 'platformkit sandbox down >/dev/null; rm -r "$PLATFORMKIT_SANDBOX_DIR"' EXIT
trap 'exit 130' INT TERM

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

refused() {
    if show "$@"; then
        echo "That should have been refused." >&2
        exit 1
    fi
}

platformkit sandbox up
eval "$(platformkit sandbox env)"

show platformkit tenant create acme --owner alice
show platformkit tenant show acme
show kubectl get resourcequotas,limitranges,networkpolicies,rolebindings --namespace acme --output name
show platformkit tenant create globex --owner bob

show kubectl auth can-i create deployments --as alice --namespace acme
refused kubectl auth can-i get secrets --as alice --namespace globex
refused kubectl delete resourcequota platformkit --as alice --namespace acme
refused kubectl create service externalname peek --external-name db.globex.svc.cluster.local --as alice --namespace acme

show platformkit verify
