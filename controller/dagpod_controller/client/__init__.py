"""What the command line and the web UI share: reading and steering runs under the user's own RBAC."""
