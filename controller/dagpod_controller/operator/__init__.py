"""The controller: it observes the cluster, asks the engine, records the answer and then acts on it."""
