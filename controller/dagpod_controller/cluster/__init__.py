"""The only code that speaks to Kubernetes, and an in-memory twin behind the same interface."""
