apiVersion: apps/v1
kind: Deployment
metadata:
  name: lexshift-gateway
spec:
  selector:
    matchLabels: { app: lexshift-gateway }
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      labels: { app: lexshift-gateway }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 320 # the pause below, and then --drain-seconds
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gateway
          image: lexshift-gateway:0.3.0
          args:
            - --listen=0.0.0.0:50051
            - --triton=dns:lexshift-triton:8001
            - --tls-cert=/run/secrets/lexshift/tls.crt
            - --tls-key=/run/secrets/lexshift/tls.key
            - --token-file=/run/secrets/lexshift/tokens
            - --metrics-listen=0.0.0.0:9090
            - --allow-open-metrics
            - --max-streams=128
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9090 }
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 8Gi } # above the memory bound, with every message at its largest
          # Kubernetes' gRPC probes cannot speak TLS. /ready gives the health service's verdict.
          startupProbe:
            httpGet: { path: /ready, port: metrics }
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /ready, port: metrics }
            periodSeconds: 5
          # Not /ready: restarting a gateway would not mend a Triton.
          livenessProbe:
            httpGet: { path: /metrics, port: metrics }
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep: { seconds: 10 } # until the service has stopped sending connections here
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secrets, mountPath: /run/secrets/lexshift, readOnly: true }
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: secrets
          secret: { secretName: lexshift-gateway, defaultMode: 288 } # 0440
        - name: scratch
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: lexshift-gateway
spec:
  selector: { app: lexshift-gateway }
  ports:
    - { name: grpc, port: 50051, targetPort: grpc }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: lexshift-gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: lexshift-gateway }
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lexshift-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: lexshift-gateway }
