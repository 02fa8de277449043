apiVersion: v1
kind: Namespace
metadata:
  name: rungs
  labels:
    pod-security.kubernetes.io/enforce: restricted
    # Enforcing refuses only pods; this reports a Deployment that would make such pods.
    pod-security.kubernetes.io/warn: restricted
