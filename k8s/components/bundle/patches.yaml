# Written from the chart by `make manifests`. Change k8s/templates, and not this file.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-gateway}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-generator}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      - name: prefetch-generator
        image: fairverse-generator:0.4.0
        args: [prefetch, --bundle=/fetched/bundle, --service=generator]
        env:
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        - {name: HF_HOME, value: /tmp/hub}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: '2', memory: 6Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-retrieval-augmented}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      - name: prefetch-retrieval
        image: fairverse-retrieval:0.4.0
        args: [prefetch, --bundle=/fetched/bundle, --service=retrieval]
        env:
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        - {name: HF_HOME, value: /tmp/hub}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: '2', memory: 6Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-retrieval-baseline}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      - name: prefetch-retrieval
        image: fairverse-retrieval:0.4.0
        args: [prefetch, --bundle=/fetched/bundle, --service=retrieval]
        env:
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        - {name: HF_HOME, value: /tmp/hub}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: '2', memory: 6Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-sentiment}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      - name: prefetch-sentiment
        image: fairverse-sentiment:0.4.0
        args: [prefetch, --bundle=/fetched/bundle, --service=sentiment]
        env:
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        - {name: HF_HOME, value: /tmp/hub}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: '2', memory: 6Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: fairverse-styletransfer}
spec:
  template:
    metadata:
      annotations: {fairverse/bundle: 'https://bundles.example/mine'}
    spec:
      volumes:
      - name: fetched
        emptyDir: {}
      initContainers:
      - name: fetch
        image: fairverse-operate:0.4.0
        args: [fetch, --out=/fetched/bundle]
        env:
        - name: FAIRVERSE_BUNDLE_URI
          valueFrom:
            fieldRef: {fieldPath: 'metadata.annotations[''fairverse/bundle'']'}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 100m, memory: 256Mi}
          limits: {cpu: '1', memory: 512Mi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      - name: prefetch-styletransfer
        image: fairverse-styletransfer:0.4.0
        args: [prefetch, --bundle=/fetched/bundle, --service=styletransfer]
        env:
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        - {name: HF_HOME, value: /tmp/hub}
        envFrom:
        - secretRef: {name: fairverse-bundle, optional: true}
        resources:
          requests: {cpu: 500m, memory: 512Mi}
          limits: {cpu: '2', memory: 6Gi}
        volumeMounts:
        - {name: tmp, mountPath: /tmp}
        - {name: fetched, mountPath: /fetched}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
      containers:
      - name: main
        env:
        - {name: FAIRVERSE_BUNDLE, value: /fetched/bundle}
        - {name: FAIRVERSE_CACHE_DIR, value: /fetched/cache}
        volumeMounts:
        - {name: fetched, mountPath: /fetched}
