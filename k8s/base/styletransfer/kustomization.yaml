apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../model]
nameSuffix: -styletransfer
labels:
  - pairs: {app.kubernetes.io/name: styletransfer}
    includeSelectors: true
images:
  - {name: model, newName: fairverse-styletransfer, newTag: 0.4.0}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --service=styletransfer}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/grpc/service, value: fairverse.v1.StyleTransferService}
