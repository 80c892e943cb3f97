"""Turns a DAG into the JSON of a Dag resource."""
