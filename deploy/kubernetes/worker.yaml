apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # No replicas here: scaling.yaml sets them.
  selector:
    matchLabels: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: worker}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: worker}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 45
      containers:
        - name: worker
          image: stancewatch:0.1.0
          args: [worker, --config, /etc/stancewatch/stancewatch.yaml]
          envFrom:
            - secretRef: {name: worker, optional: true}
          ports:
            - {name: metrics, containerPort: 9464}
          startupProbe:
            httpGet: {path: /live, port: metrics}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:  # not /ready: a restart does not mend an outage of Kafka or Triton
            httpGet: {path: /live, port: metrics}
            timeoutSeconds: 10
            periodSeconds: 15
            failureThreshold: 8
          readinessProbe:
            httpGet: {path: /ready, port: metrics}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/stancewatch, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: stancewatch}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: worker}
