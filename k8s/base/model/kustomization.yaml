# What every model service has in common. Each of them adds a name, an image and its own settings.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [model.yaml]
