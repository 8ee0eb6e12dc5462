apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../model]
nameSuffix: -generator
labels:
  - pairs: {app.kubernetes.io/name: generator}
    includeSelectors: true
images:
  - {name: model, newName: fairverse-generator, newTag: 0.4.0}
patches:
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --service=generator}
      - {op: add, path: /spec/template/spec/containers/0/readinessProbe/grpc/service, value: fairverse.v1.GeneratorService}
      # Only an OpenAI-compatible endpoint needs it; see overlays/endpoint.
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value:
          name: FAIRVERSE_GENERATOR_API_KEY
          valueFrom:
            secretKeyRef: {name: fairverse-generator, key: api-key, optional: true}
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value:
          requests: {cpu: "2", memory: 1Gi}
          limits: {cpu: "4", memory: 2Gi}
  # Only Write needs it, so one replica will do until the load asks for more.
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 1}
