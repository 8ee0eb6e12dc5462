apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../model]
nameSuffix: -sentiment
labels:
  - pairs: {app.kubernetes.io/name: sentiment}
    includeSelectors: true
images:
  - {name: model, newName: fairverse-sentiment, newTag: 0.4.0}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --service=sentiment}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/grpc/service, value: fairverse.v1.SentimentService}
