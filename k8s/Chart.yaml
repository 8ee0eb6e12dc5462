apiVersion: v2
name: fairverse
description: Suggests the next line of a poem, and measures and reduces the bias of its suggestions
version: 0.4.0
appVersion: 0.4.0
kubeVersion: ">=1.27.0-0"
