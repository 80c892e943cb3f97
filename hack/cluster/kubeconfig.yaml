apiVersion: v1
kind: Config
current-context: with-cluster
contexts:
  - name: with-cluster
    context: {cluster: with-cluster, user: admin, namespace: default}
clusters:
  - name: with-cluster
    cluster: {server: "https://10.88.0.1:6443", certificate-authority: /run/cluster/tls.crt}
users:
  - name: admin
    user: {token: "TOKEN"}
