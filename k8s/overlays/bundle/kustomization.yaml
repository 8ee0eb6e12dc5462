# Every pod fetches this bundle, in place of the one in its image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources: [../../base, ../../monitoring]
components: [../../components/bundle, ../../registry]
patches:
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component}
    patch: |
      - op: replace
        path: /spec/template/metadata/annotations/fairverse~1bundle
        value: https://bundles.example/mine
