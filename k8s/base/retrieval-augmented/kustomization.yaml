apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../model]
nameSuffix: -retrieval-augmented
labels:
  - pairs: {app.kubernetes.io/name: retrieval-augmented}
    includeSelectors: true
images:
  - {name: model, newName: fairverse-retrieval, newTag: 0.4.0}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --service=retrieval}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --variant=augmented}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/grpc/service, value: fairverse.v1.RetrievalService}
