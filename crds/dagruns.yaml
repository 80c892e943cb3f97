# Generated from the models in dagpod_controller.api by `python -m dagpod_controller.api.crds`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dagruns.dagpod.io
spec:
  group: dagpod.io
  scope: Namespaced
  names:
    kind: DagRun
    listKind: DagRunList
    singular: dagrun
    plural: dagruns
    shortNames:
    - dr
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
    - name: Logical date
      type: string
      jsonPath: .status.logicalDate
    - name: Duration
      type: string
      jsonPath: .status.duration
    - name: SLA met
      type: string
      jsonPath: .status.conditions[?(@.type=="SlaMet")].status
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
        description: One run of a Dag.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which Dag to run, for which date and with which values.
            properties:
              dagName:
                description: The Dag, in the same namespace.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              logicalDate:
                maxLength: 64
                pattern: ^[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)? ?(Z|[+-][0-9:]+)?)?$
                type: string
                description: 'The date that the run is for, where its interval starts. Absent: the creation time.'
              conf:
                description: Values that override the Dag's `params`.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
              tasks:
                description: 'Runs only these tasks, as if the Dag had no others. Absent: all.'
                items:
                  type: string
                maxItems: 5000
                type: array
              runType:
                description: What made the run.
                enum:
                - Manual
                - Scheduled
                - Backfill
                - Asset
                - Triggered
                type: string
              runId:
                maxLength: 250
                type: string
                description: 'The run''s `run_id` in templates. Absent: its type and time, as in Airflow.'
              dataIntervalStart:
                format: date-time
                type: string
                description: 'Where the data interval starts. Absent: the schedule and the logical date give it.'
              dataIntervalEnd:
                format: date-time
                type: string
                description: Where the data interval ends.
              runAfter:
                format: date-time
                type: string
                description: 'When a scheduled run was due. Absent: the creation time.'
              slaExempt:
                description: Whether the run has no deadlines, like a backfill or a tick that was past from the start.
                type: boolean
              assetEvents:
                description: The updates that started the run.
                items:
                  description: An update of an asset that started a run.
                  properties:
                    uri:
                      description: The asset.
                      type: string
                    sequence:
                      description: The number of the asset's latest update that the run covers.
                      type: integer
                    time:
                      description: When that update happened.
                      format: date-time
                      type: string
                  required:
                  - uri
                  - sequence
                  - time
                  type: object
                maxItems: 64
                type: array
              cancel:
                type: boolean
                description: Stops the run.
              interventions:
                description: Clears and marks, carried out in order. Append to the list; never edit it.
                items:
                  description: A change to the state of tasks, made by hand.
                  properties:
                    action:
                      description: '`Clear` runs tasks again. A mark stops a task that is running, and gives it that result.'
                      enum:
                      - Clear
                      - MarkSucceeded
                      - MarkFailed
                      type: string
                    tasks:
                      description: 'The ids of the tasks. Absent: all.'
                      items:
                        type: string
                      maxItems: 5000
                      type: array
                    downstream:
                      description: Whether everything downstream of them is included.
                      type: boolean
                    upstream:
                      description: Whether everything upstream of them is included.
                      type: boolean
                    onlyFailed:
                      description: Whether only tasks and instances that are Failed, UpstreamFailed or Cancelled are touched.
                      type: boolean
                    indexes:
                      type: string
                      description: 'Which instances of the named mapped tasks, like `0-4,7`. Absent: all.'
                    keepRevision:
                      description: Whether `Clear` keeps the run's definition. Otherwise the run takes the Dag's latest.
                      type: boolean
                    actor:
                      maxLength: 250
                      type: string
                      description: Who asked for it, as their client says.
                    time:
                      format: date-time
                      type: string
                      description: When they asked.
                  required:
                  - action
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-validations:
                - rule: self == oldSelf || size(self) > size(oldSelf) && [0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448, 480, 512, 544, 576, 608, 640, 672, 704, 736, 768, 800, 832, 864, 896, 928, 960, 992].all(i, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31].all(j, i + j >= size(oldSelf) || self[i + j] == oldSelf[i + j]))
                  message: interventions can only be appended to
            required:
            - dagName
            type: object
            x-kubernetes-validations:
            - rule: 'has(self.dagName) ? has(oldSelf.dagName) && self.dagName == oldSelf.dagName : !has(oldSelf.dagName)'
              message: dagName cannot be changed
              fieldPath: .dagName
            - rule: 'has(self.logicalDate) ? has(oldSelf.logicalDate) && self.logicalDate == oldSelf.logicalDate : !has(oldSelf.logicalDate)'
              message: logicalDate cannot be changed
              fieldPath: .logicalDate
            - rule: has(self.interventions) || !has(oldSelf.interventions) || size(oldSelf.interventions) == 0
              fieldPath: .interventions
              message: interventions can only be appended to
          status:
            description: The state of the run.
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
                description: Why the run is in this phase, in one CamelCase word.
              message:
                type: string
                description: Why, for people.
              progress:
                type: string
                description: The finished tasks, out of all.
              conditions:
                description: '`Finished`, `Succeeded` and `SlaMet`; `Reconciling` while work or a deadline is left; `Stalled`.'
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
              revision:
                type: string
                description: The ControllerRevision that holds the definition that the run follows.
              historyId:
                type: string
                description: What the run's logs and XComs are stored under.
              runId:
                type: string
                description: The run's `run_id` in templates.
              logicalDate:
                format: date-time
                type: string
                description: The date that the run is for.
              dataIntervalStart:
                format: date-time
                type: string
                description: Where the run's data interval starts.
              dataIntervalEnd:
                format: date-time
                type: string
                description: Where the run's data interval ends.
              runAfter:
                format: date-time
                type: string
                description: When the run was due, or was created by hand. SLAs count from here.
              startTime:
                format: date-time
                type: string
                description: When the run became active.
              endTime:
                format: date-time
                type: string
                description: When the run finished.
              duration:
                type: string
                description: How long the finished run was active.
              appliedInterventions:
                description: How many of `spec.interventions` have been carried out.
                type: integer
              tasks:
                description: The tasks, by id. One that still waits for its upstream has no entry.
                type: object
                additionalProperties:
                  description: The state of a task.
                  properties:
                    phase:
                      description: Where it stands.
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
                    attempts:
                      description: The number of its latest attempt. It never resets.
                      type: integer
                    extraAttempts:
                      description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                      type: integer
                    failures:
                      description: The retries spent since it was last cleared.
                      type: integer
                    disruptions:
                      description: The pods lost to the cluster since it was last cleared.
                      type: integer
                    podName:
                      type: string
                      description: The pod of the attempt in progress.
                    queueTime:
                      format: date-time
                      type: string
                      description: When the attempt in progress was recorded.
                    startTime:
                      format: date-time
                      type: string
                      description: When the latest try began its work.
                    endTime:
                      format: date-time
                      type: string
                      description: When the latest attempt ended.
                    nextAttemptTime:
                      format: date-time
                      type: string
                      description: When the next attempt is due.
                    exitCode:
                      type: integer
                      description: The exit code of an attempt that did not succeed.
                    reason:
                      type: string
                      description: Why it is in this phase, in one CamelCase word.
                    message:
                      type: string
                      description: Why, for people.
                    skips:
                      description: The direct downstream tasks that it chose not to follow.
                      items:
                        type: string
                      type: array
                    mapped:
                      description: The instances of a mapped task.
                      properties:
                        count:
                          description: How many instances there are.
                          type: integer
                        finished:
                          description: The finished instances, by phase.
                          type: object
                          additionalProperties:
                            type: string
                        attempts:
                          description: The instances that are not open, by the number of their latest attempt.
                          type: object
                          additionalProperties:
                            type: string
                        open:
                          description: The instances that have begun and not finished, by index.
                          type: object
                          additionalProperties:
                            description: The state of a task, of one instance of a mapped task, or of an alert.
                            properties:
                              phase:
                                description: Where it stands.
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
                              attempts:
                                description: The number of its latest attempt. It never resets.
                                type: integer
                              extraAttempts:
                                description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                                type: integer
                              failures:
                                description: The retries spent since it was last cleared.
                                type: integer
                              disruptions:
                                description: The pods lost to the cluster since it was last cleared.
                                type: integer
                              podName:
                                type: string
                                description: The pod of the attempt in progress.
                              queueTime:
                                format: date-time
                                type: string
                                description: When the attempt in progress was recorded.
                              startTime:
                                format: date-time
                                type: string
                                description: When the latest try began its work.
                              endTime:
                                format: date-time
                                type: string
                                description: When the latest attempt ended.
                              nextAttemptTime:
                                format: date-time
                                type: string
                                description: When the next attempt is due.
                              exitCode:
                                type: integer
                                description: The exit code of an attempt that did not succeed.
                              reason:
                                type: string
                                description: Why it is in this phase, in one CamelCase word.
                              message:
                                type: string
                                description: Why, for people.
                            required:
                            - phase
                            type: object
                      required:
                      - count
                      type: object
                  required:
                  - phase
                  type: object
                x-kubernetes-map-type: atomic
              cleared:
                description: The attempt numbers of cleared tasks, until they have an entry again.
                type: object
                additionalProperties:
                  description: The state of a task.
                  properties:
                    phase:
                      description: Where it stands.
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
                    attempts:
                      description: The number of its latest attempt. It never resets.
                      type: integer
                    extraAttempts:
                      description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                      type: integer
                    failures:
                      description: The retries spent since it was last cleared.
                      type: integer
                    disruptions:
                      description: The pods lost to the cluster since it was last cleared.
                      type: integer
                    podName:
                      type: string
                      description: The pod of the attempt in progress.
                    queueTime:
                      format: date-time
                      type: string
                      description: When the attempt in progress was recorded.
                    startTime:
                      format: date-time
                      type: string
                      description: When the latest try began its work.
                    endTime:
                      format: date-time
                      type: string
                      description: When the latest attempt ended.
                    nextAttemptTime:
                      format: date-time
                      type: string
                      description: When the next attempt is due.
                    exitCode:
                      type: integer
                      description: The exit code of an attempt that did not succeed.
                    reason:
                      type: string
                      description: Why it is in this phase, in one CamelCase word.
                    message:
                      type: string
                      description: Why, for people.
                    skips:
                      description: The direct downstream tasks that it chose not to follow.
                      items:
                        type: string
                      type: array
                    mapped:
                      description: The instances of a mapped task.
                      properties:
                        count:
                          description: How many instances there are.
                          type: integer
                        finished:
                          description: The finished instances, by phase.
                          type: object
                          additionalProperties:
                            type: string
                        attempts:
                          description: The instances that are not open, by the number of their latest attempt.
                          type: object
                          additionalProperties:
                            type: string
                        open:
                          description: The instances that have begun and not finished, by index.
                          type: object
                          additionalProperties:
                            description: The state of a task, of one instance of a mapped task, or of an alert.
                            properties:
                              phase:
                                description: Where it stands.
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
                              attempts:
                                description: The number of its latest attempt. It never resets.
                                type: integer
                              extraAttempts:
                                description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                                type: integer
                              failures:
                                description: The retries spent since it was last cleared.
                                type: integer
                              disruptions:
                                description: The pods lost to the cluster since it was last cleared.
                                type: integer
                              podName:
                                type: string
                                description: The pod of the attempt in progress.
                              queueTime:
                                format: date-time
                                type: string
                                description: When the attempt in progress was recorded.
                              startTime:
                                format: date-time
                                type: string
                                description: When the latest try began its work.
                              endTime:
                                format: date-time
                                type: string
                                description: When the latest attempt ended.
                              nextAttemptTime:
                                format: date-time
                                type: string
                                description: When the next attempt is due.
                              exitCode:
                                type: integer
                                description: The exit code of an attempt that did not succeed.
                              reason:
                                type: string
                                description: Why it is in this phase, in one CamelCase word.
                              message:
                                type: string
                                description: Why, for people.
                            required:
                            - phase
                            type: object
                      required:
                      - count
                      type: object
                  required:
                  - phase
                  type: object
                x-kubernetes-map-type: atomic
              folded:
                description: While a run of more than 200 tasks is active, the entries at rest are here. Failures never are.
                items:
                  description: Tasks of a large, active run whose entries differ only in their times.
                  properties:
                    tasks:
                      description: Their positions among the tasks of the run's revision, like `0-4,7`.
                      type: string
                    state:
                      description: The entry of the one that ended first.
                      properties:
                        phase:
                          description: Where it stands.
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
                        attempts:
                          description: The number of its latest attempt. It never resets.
                          type: integer
                        extraAttempts:
                          description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                          type: integer
                        failures:
                          description: The retries spent since it was last cleared.
                          type: integer
                        disruptions:
                          description: The pods lost to the cluster since it was last cleared.
                          type: integer
                        podName:
                          type: string
                          description: The pod of the attempt in progress.
                        queueTime:
                          format: date-time
                          type: string
                          description: When the attempt in progress was recorded.
                        startTime:
                          format: date-time
                          type: string
                          description: When the latest try began its work.
                        endTime:
                          format: date-time
                          type: string
                          description: When the latest attempt ended.
                        nextAttemptTime:
                          format: date-time
                          type: string
                          description: When the next attempt is due.
                        exitCode:
                          type: integer
                          description: The exit code of an attempt that did not succeed.
                        reason:
                          type: string
                          description: Why it is in this phase, in one CamelCase word.
                        message:
                          type: string
                          description: Why, for people.
                        skips:
                          description: The direct downstream tasks that it chose not to follow.
                          items:
                            type: string
                          type: array
                        mapped:
                          description: The instances of a mapped task.
                          properties:
                            count:
                              description: How many instances there are.
                              type: integer
                            finished:
                              description: The finished instances, by phase.
                              type: object
                              additionalProperties:
                                type: string
                            attempts:
                              description: The instances that are not open, by the number of their latest attempt.
                              type: object
                              additionalProperties:
                                type: string
                            open:
                              description: The instances that have begun and not finished, by index.
                              type: object
                              additionalProperties:
                                description: The state of a task, of one instance of a mapped task, or of an alert.
                                properties:
                                  phase:
                                    description: Where it stands.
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
                                  attempts:
                                    description: The number of its latest attempt. It never resets.
                                    type: integer
                                  extraAttempts:
                                    description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                                    type: integer
                                  failures:
                                    description: The retries spent since it was last cleared.
                                    type: integer
                                  disruptions:
                                    description: The pods lost to the cluster since it was last cleared.
                                    type: integer
                                  podName:
                                    type: string
                                    description: The pod of the attempt in progress.
                                  queueTime:
                                    format: date-time
                                    type: string
                                    description: When the attempt in progress was recorded.
                                  startTime:
                                    format: date-time
                                    type: string
                                    description: When the latest try began its work.
                                  endTime:
                                    format: date-time
                                    type: string
                                    description: When the latest attempt ended.
                                  nextAttemptTime:
                                    format: date-time
                                    type: string
                                    description: When the next attempt is due.
                                  exitCode:
                                    type: integer
                                    description: The exit code of an attempt that did not succeed.
                                  reason:
                                    type: string
                                    description: Why it is in this phase, in one CamelCase word.
                                  message:
                                    type: string
                                    description: Why, for people.
                                required:
                                - phase
                                type: object
                          required:
                          - count
                          type: object
                      required:
                      - phase
                      type: object
                    cleared:
                      description: Whether they belong in `cleared`, and not in `tasks`.
                      type: boolean
                  required:
                  - tasks
                  - state
                  type: object
                type: array
              slaMisses:
                description: The tasks that missed their SLA. An empty id stands for the run.
                items:
                  type: string
                type: array
              interventionTime:
                format: date-time
                type: string
                description: When the last intervention was carried out. Deadlines before it are not judged again.
              alerts:
                description: The alerts that are pending, and the latest finished ones.
                type: object
                additionalProperties:
                  description: The state of an alert.
                  properties:
                    phase:
                      description: Where it stands.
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
                    attempts:
                      description: The number of its latest attempt. It never resets.
                      type: integer
                    extraAttempts:
                      description: 'How many attempts were not tries: lost pods, and the checks of a rescheduled sensor.'
                      type: integer
                    failures:
                      description: The retries spent since it was last cleared.
                      type: integer
                    disruptions:
                      description: The pods lost to the cluster since it was last cleared.
                      type: integer
                    podName:
                      type: string
                      description: The pod of the attempt in progress.
                    queueTime:
                      format: date-time
                      type: string
                      description: When the attempt in progress was recorded.
                    startTime:
                      format: date-time
                      type: string
                      description: When the latest try began its work.
                    endTime:
                      format: date-time
                      type: string
                      description: When the latest attempt ended.
                    nextAttemptTime:
                      format: date-time
                      type: string
                      description: When the next attempt is due.
                    exitCode:
                      type: integer
                      description: The exit code of an attempt that did not succeed.
                    reason:
                      type: string
                      description: Why it is in this phase, in one CamelCase word.
                    message:
                      type: string
                      description: Why, for people.
                    cause:
                      description: What the alert is about.
                      properties:
                        event:
                          description: '`onFailure`, `onRetry`, `onSuccess` or `onSlaMiss`.'
                          enum:
                          - onFailure
                          - onRetry
                          - onSuccess
                          - onSlaMiss
                          type: string
                        declaredBy:
                          type: string
                          description: 'The task that declares the alert. Absent: the Dag.'
                        position:
                          description: The alert's place in its list.
                          type: integer
                        task:
                          type: string
                          description: 'The task that the event happened to. Absent: the run.'
                        index:
                          description: That task's map index.
                          type: integer
                        attempt:
                          description: That task's attempt.
                          type: integer
                        reason:
                          type: string
                          description: Why it happened, in one CamelCase word.
                        message:
                          type: string
                          description: Why, for people.
                      required:
                      - event
                      type: object
                  required:
                  - phase
                  - cause
                  type: object
                x-kubernetes-map-type: atomic
              alertCount:
                description: How many alerts the run has raised. It numbers them.
                type: integer
              assetUpdates:
                description: The successes whose `outlets` are not published yet.
                items:
                  description: A success whose `outlets` are not published yet.
                  properties:
                    task:
                      description: The task.
                      type: string
                    attempt:
                      description: Its attempt.
                      type: integer
                  required:
                  - task
                  - attempt
                  type: object
                type: array
            type: object
            default:
              observedGeneration: -1
        required:
        - spec
        type: object
