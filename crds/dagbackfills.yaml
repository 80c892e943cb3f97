# Generated from the models in dagpod_controller.api by `python -m dagpod_controller.api.crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dagbackfills.dagpod.io
spec:
  group: dagpod.io
  scope: Namespaced
  names:
    kind: DagBackfill
    listKind: DagBackfillList
    singular: dagbackfill
    plural: dagbackfills
    shortNames:
    - dbf
    categories:
    - dagpod
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: DAG
      type: string
      jsonPath: .spec.dagName
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Progress
      type: string
      jsonPath: .status.progress
    - name: From
      type: string
      jsonPath: .spec.startDate
    - name: To
      type: string
      jsonPath: .spec.endDate
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.message
      priority: 1
    selectableFields:
    - jsonPath: .spec.dagName
    - jsonPath: .status.phase
    schema:
      openAPIV3Schema:
        description: Runs a Dag for each of its schedule's dates in a range.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which dates of which Dag to run.
            properties:
              dagName:
                description: The Dag, in the same namespace.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              startDate:
                description: The earliest logical date. One that states no offset is in the Dag's time zone.
                maxLength: 64
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)? ?(Z|[+-][0-9:]+)?)?$
                type: string
              endDate:
                description: The latest logical date, or a whole day. Runs that are not due yet are left to the schedule.
                maxLength: 64
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)? ?(Z|[+-][0-9:]+)?)?$
                type: string
              maxActiveRuns:
                description: How many of the backfill's runs are active at once. The Dag's own limit does not count them.
                maximum: 500
                minimum: 1
                type: integer
              tasks:
                description: 'Runs only these tasks. Absent: all.'
                items:
                  type: string
                maxItems: 5000
                type: array
              redo:
                description: Which finished runs in the range are cleared and run again. `Failed` includes cancelled runs.
                enum:
                - None
                - Failed
                - All
                type: string
              conf:
                description: The `conf` of its runs. It is merged into that of a run that is redone.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              cancel:
                type: boolean
                description: Stops the backfill and cancels its active runs.
            required:
            - dagName
            - startDate
            - endDate
            type: object
            x-kubernetes-validations:
            - rule: 'has(self.dagName) ? has(oldSelf.dagName) && self.dagName == oldSelf.dagName : !has(oldSelf.dagName)'
              message: dagName cannot be changed
              fieldPath: .dagName
          status:
            description: The state of the backfill.
            properties:
              observedGeneration:
                description: The generation of the spec that this status is about.
                type: integer
                default: -1
              phase:
                description: Queued, Running, Succeeded, Failed or Cancelled.
                enum:
                - Queued
                - Running
                - Retrying
                - Waiting
                - Succeeded
                - Failed
                - Skipped
                - UpstreamFailed
                - Cancelled
                type: string
              reason:
                type: string
                description: Why the backfill is in this phase, in one CamelCase word.
              message:
                type: string
                description: Why, for people.
              progress:
                type: string
                description: The dates that are done, out of all.
              conditions:
                description: '`Finished` and `Succeeded`; `Reconciling` while work is left; `Stalled` while it cannot go on.'
                items:
                  description: One aspect of a resource's state.
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    reason:
                      description: Why, in one CamelCase word.
                      type: string
                    message:
                      description: Why, for people.
                      type: string
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this is about.
                      type: integer
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              startTime:
                format: date-time
                type: string
                description: When the backfill began.
              endTime:
                format: date-time
                type: string
                description: When it finished.
              total:
                type: integer
                description: How many dates the range has.
              succeeded:
                description: How many of the backfill's runs succeeded.
                type: integer
              failed:
                description: How many failed, or were cancelled or deleted.
                type: integer
              skipped:
                description: How many dates had a run already, which was left alone.
                type: integer
              cursor:
                format: date-time
                type: string
                description: The latest logical date that has been taken up.
              active:
                description: The runs that have been taken up and have not finished.
                items:
                  description: A run that a backfill waits for.
                  properties:
                    name:
                      description: The DagRun.
                      type: string
                    logicalDate:
                      description: The date that the run is for.
                      format: date-time
                      type: string
                    redo:
                      description: Whether the run was there before, and is cleared.
                      type: boolean
                    started:
                      description: Whether the run is known to have been created or cleared.
                      type: boolean
                    interventions:
                      description: How many interventions a cleared run has carried out once its result counts.
                      type: integer
                  required:
                  - name
                  - logicalDate
                  type: object
                type: array
            type: object
            default:
              observedGeneration: -1
        required:
        - spec
        type: object
