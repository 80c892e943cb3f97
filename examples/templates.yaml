# Dates, params and macros in templates. The city reaches bash as text, whatever a run's conf puts there:
#   dagpod run examples/templates.yaml --conf '{"city": "$(date); x"}'
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: templates
spec:
  timeZone: Europe/Oslo
  params:
    city: Oslo
    tables: [orders, refunds]
  tasks:
    - id: dates
      bash: |
        echo "the week before {{ ds }} began on {{ macros.ds_add(ds, -7) }}"
        echo "locally that run is for {{ logical_date.in_timezone(dag.timezone).format('dddd HH:mm') }}"
    - id: export
      env:
        BUCKET: "{{ var.value.get('bucket', 'scratch') }}"
      bash: |
        {% for table in params.tables %}
        echo "exporting {{ table }} of {{ params.city }} to $BUCKET"
        {% endfor %}
