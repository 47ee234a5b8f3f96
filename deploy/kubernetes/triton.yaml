apiVersion: apps/v1
kind: Deployment
metadata:
  name: lexshift-triton
spec:
  selector:
    matchLabels: { app: lexshift-triton }
  # An old replica goes first, and gives its GPU to the new one. By default Kubernetes would start
  # a further replica first, which waits for ever on a cluster that has no spare GPU.
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  # Long enough for DNS and the gateways to find a new replica before the next old one goes.
  minReadySeconds: 45
  template:
    metadata:
      labels: { app: lexshift-triton }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8002"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: triton
          image: lexshift-triton:0.3.0
          ports:
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          resources:
            requests: { cpu: "2", memory: 6Gi, nvidia.com/gpu: "1" }
            limits: { memory: 12Gi, nvidia.com/gpu: "1" }
          # Triton opens its port once its models are loaded. Its own health checks stay true when a
          # worker dies; the gateways' canaries catch that, and reload the model.
          startupProbe:
            tcpSocket: { port: grpc }
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            tcpSocket: { port: grpc }
          livenessProbe:
            httpGet: { path: /metrics, port: metrics }
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        # The Python backend passes tensors through it, and the default 64 MB is too small.
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 1Gi }
---
# Headless, so that each gateway sees every replica.
apiVersion: v1
kind: Service
metadata:
  name: lexshift-triton
spec:
  clusterIP: None
  selector: { app: lexshift-triton }
  ports:
    - { name: grpc, port: 8001, targetPort: grpc }
---
# Triton's gRPC port has no authentication and can load models, so only gateways may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lexshift-triton
spec:
  podSelector:
    matchLabels: { app: lexshift-triton }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app: lexshift-gateway }
      ports:
        - { port: 8001 }
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: monitoring }
      ports:
        - { port: 8002 }
---
# The backlog waits in the gateways, not in Triton. This needs an adapter that offers their gauge's
# sum as an external metric, such as prometheus-adapter.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lexshift-triton
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: lexshift-triton }
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: External
      external:
        metric: { name: lexshift_waiting_tokens }
        target: { type: AverageValue, averageValue: "8192" }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lexshift-triton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: lexshift-triton }
