apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: {app: tenk, component: gateway}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: tenk, component: gateway}
  template:
    metadata:
      labels: {app: tenk, component: gateway}
    spec:
      automountServiceAccountToken: false
      # With service links, a Service named tenk would set TENK_PORT.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tenk, component: gateway}
      containers:
        - name: gateway
          image: tenthousand:0.1.0
          args: [gateway]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: tenk}
          ports:
            - {name: http, containerPort: 10000}
            - {name: metrics, containerPort: 10010}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 3
          # Keep serving briefly, since the ingress takes a moment to learn that the pod is
          # stopping.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tenk, component: gateway}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: tenk, component: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
