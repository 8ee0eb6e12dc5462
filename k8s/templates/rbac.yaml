# It lists no data, so applying it again leaves a rollout's state alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: fairverse-rollout
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fairverse-gateway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fairverse-gateway
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [fairverse-rollout]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fairverse-gateway
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairverse-gateway}
subjects:
  - {kind: ServiceAccount, name: fairverse-gateway}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fairverse-rollout
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fairverse-rollout
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [fairverse-rollout]
    verbs: [get, patch]
  # For a new bundle's pods.
  - apiGroups: [""]
    resources: [podtemplates]
    resourceNames: [fairverse-candidate]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, create]
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [fairverse-candidate]
    verbs: [get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fairverse-rollout
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fairverse-rollout}
subjects:
  - {kind: ServiceAccount, name: fairverse-rollout}
