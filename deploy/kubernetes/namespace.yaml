apiVersion: v1
kind: Namespace
metadata:
  name: tenthousand
  labels:
    pod-security.kubernetes.io/enforce: restricted
