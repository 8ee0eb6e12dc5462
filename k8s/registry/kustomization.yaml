# Put where `make images` pushed to before each newName. Every overlay and the rollout read this.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - {name: fairverse-gateway, newName: fairverse-gateway}
  - {name: fairverse-sentiment, newName: fairverse-sentiment}
  - {name: fairverse-styletransfer, newName: fairverse-styletransfer}
  - {name: fairverse-retrieval, newName: fairverse-retrieval}
  - {name: fairverse-retrieval-cuda, newName: fairverse-retrieval-cuda}
  - {name: fairverse-generator, newName: fairverse-generator}
  - {name: fairverse-operate, newName: fairverse-operate}
