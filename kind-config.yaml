# The cluster of `make kind-up`. Its default StorageClass serves the store and workspaces.
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
name: dagpod
nodes:
  - role: control-plane
