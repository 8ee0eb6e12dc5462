apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fairverse
resources: [job.yaml]
components: [../registry]
