apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
# Where `make images` pushed to:
# images:
#   - {name: fairverse-gateway, newName: registry.example/fairverse-gateway}
