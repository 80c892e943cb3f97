"""dagpod without a cluster: a node that runs pods as processes, and an embedded control plane."""
