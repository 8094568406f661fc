# Needs KEDA. It asks Kafka for the lag, so it works while every worker is down.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: {name: worker}
  minReplicaCount: 2  # never 0: windows move on without input
  maxReplicaCount: 6  # kafka.partitions
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:  # every change is a rebalance, so make few
        scaleUp: {stabilizationWindowSeconds: 120}
        scaleDown: {stabilizationWindowSeconds: 900}
  triggers:  # one worker for each lagThreshold of records behind
    - type: kafka
      metadata:
        bootstrapServers: kafka-bootstrap.kafka:9092
        consumerGroup: stancewatch
        topic: stancewatch.tweets
        lagThreshold: "10000"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServers: kafka-bootstrap.kafka:9092
        consumerGroup: stancewatch
        topic: stancewatch.weibo
        lagThreshold: "10000"
        offsetResetPolicy: earliest
---
# More workers help only if Triton keeps up. A worker holds one connection, so it is new workers that use new replicas.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: triton
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: triton}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
