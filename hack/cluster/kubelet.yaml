apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
volumePluginDir: /run/cluster/volume-plugins
# Nothing outside the private network can reach the kubelet.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
resolvConf: ""
failSwapOn: false
oomScoreAdj: 0
# The disk is the machine's. However full it is, no image is removed and no pod is evicted.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
# A controller that a test kills again and again comes back without minutes of back-off.
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 1s}
