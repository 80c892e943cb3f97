apiVersion: v2
name: dagpod
description: Airflow's model of work as a Kubernetes operator, with no database
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [airflow, dag, operator, scheduler, workflow]
