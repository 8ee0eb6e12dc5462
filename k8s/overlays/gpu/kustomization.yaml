apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
images:
  - {name: fairverse-retrieval, newName: fairverse-retrieval-cuda}
patches:
  - target: {kind: Deployment, name: fairverse-retrieval-.*}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: "2", memory: 4Gi}
          limits: {cpu: "4", memory: 8Gi, nvidia.com/gpu: 1}
      - op: add
        path: /spec/template/spec/tolerations
        value: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      # PyTorch wants somewhere to write when it is imported.
      - {op: add, path: /spec/template/spec/volumes, value: [{name: tmp, emptyDir: {}}]}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts, value: [{name: tmp, mountPath: /tmp}]}
  - target: {kind: HorizontalPodAutoscaler, name: fairverse-retrieval-.*}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 1}
      - {op: replace, path: /spec/maxReplicas, value: 2}
