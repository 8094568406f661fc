apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: page
spec:
  replicas: 1  # labels and adapted models live in its own store
  serviceName: page
  selector:
    matchLabels: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: page}
  template:
    metadata:
      labels: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: page}
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: page
          image: stancewatch:0.1.0
          args: [serve, --config, /etc/stancewatch/stancewatch.yaml]
          envFrom:
            - secretRef: {name: page}  # STANCEWATCH_PAGE__TOKEN
          ports:
            - {name: http, containerPort: 8765}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/stancewatch, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: stancewatch}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: page
spec:
  selector: {app.kubernetes.io/name: stancewatch, app.kubernetes.io/component: page}
  ports:
    - {name: http, port: 8765, targetPort: http}
