# Generated from the models in dagpod_controller.api by `python -m dagpod_controller.api.crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dagpools.dagpod.io
spec:
  group: dagpod.io
  scope: Namespaced
  names:
    kind: DagPool
    listKind: DagPoolList
    singular: dagpool
    plural: dagpools
    shortNames:
    - dpool
    categories:
    - dagpod
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Slots
      type: integer
      jsonPath: .spec.slots
    - name: Used
      type: integer
      jsonPath: .status.used
    - name: Waiting
      type: integer
      jsonPath: .status.waiting
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: A limit on how many tasks use something at once, over all Dags of a namespace.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The size of the pool.
            properties:
              slots:
                description: How many slots the namespace's tasks can hold at once.
                minimum: 0
                type: integer
              description:
                type: string
                description: What the pool protects.
            required:
            - slots
            type: object
          status:
            description: The use of the pool.
            properties:
              used:
                type: integer
                description: The slots that tasks hold.
              waiting:
                type: integer
                description: The runs that have a task waiting for a slot.
            type: object
        required:
        - spec
        type: object
