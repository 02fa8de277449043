apiVersion: apps/v1
kind: Deployment
metadata:
  name: rungs
spec:
  # The autoscaler owns the number of replicas.
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      # Service links would add RUNGS_* variables, the prefix of the server's own settings.
      enableServiceLinks: false
      # The pause before stopping, then --shutdown-timeout, then five seconds to spare.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rungs
      containers:
        - name: rungs
          image: rungs
          envFrom:
            - configMapRef:
                name: rungs
            - secretRef:
                name: rungs-store
          env:
            - name: RUNGS_TOKEN_FILE
              value: /etc/rungs/tokens
          ports:
            - name: grpc
              containerPort: 50051
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9090
          # A pod is not ready until the dictionaries of RUNGS_WARM are loaded and indexed.
          readinessProbe:
            grpc:
              port: 50051
            periodSeconds: 5
            timeoutSeconds: 3
          # This name is SERVING meanwhile too, since a restart would not bring the store back.
          livenessProbe:
            grpc:
              port: 50051
              service: liveness
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Calls keep arriving until every node has dropped this pod's address.
            preStop:
              sleep:
                seconds: 5
          resources:
            # No CPU limit: RUNGS_WORKERS bounds the solving, and throttling would delay probes.
            requests:
              cpu: "2"
              memory: 4Gi
            # The three memory limits in kustomization.yaml and 200 MiB, with room for one call
            # whose dictionary alone passes its limit.
            limits:
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tokens
              mountPath: /etc/rungs
              readOnly: true
      volumes:
        - name: tokens
          secret:
            secretName: rungs-tokens
