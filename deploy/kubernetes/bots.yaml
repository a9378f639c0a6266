apiVersion: apps/v1
kind: Deployment
metadata:
  name: bots
  labels: {app: tenk, component: bots}
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: tenk, component: bots}
  template:
    metadata:
      labels: {app: tenk, component: bots}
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
            matchLabels: {app: tenk, component: bots}
      containers:
        - name: bots
          image: tenthousand:0.1.0
          args: [bots]
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: TENK_NATS_URL
              valueFrom:
                secretKeyRef: {name: tenk, key: TENK_NATS_URL}
            - {name: TENK_SOLVED_PATH, value: /solved}
          volumeMounts:
            - {name: solved, mountPath: /solved, readOnly: true}
          ports:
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
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: solved
          configMap: {name: solved}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: bots
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tenk, component: bots}
