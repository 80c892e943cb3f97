# From an API into a database, and then a mail. It needs the connections shop_api, warehouse and smtp_default.
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata:
  name: orders
spec:
  tasks:
    - id: wait_for_export
      sensor:
        http: {connection: shop_api, url: "orders/{{ ds }}"}
        interval: 30s
        timeout: 2h
    - id: fetch
      dependsOn: [wait_for_export]
      output: JSON
      http: {connection: shop_api, url: "orders/{{ ds }}"}
    - id: store
      dependsOn: [fetch]
      sql:
        connection: warehouse
        query: |
          CREATE TABLE IF NOT EXISTS orders (day DATE, customer TEXT);
          DELETE FROM orders WHERE day = :day;
          {% for order in ti.xcom_pull('fetch') %}
          INSERT INTO orders VALUES (:day, '{{ order.customer }}');
          {% endfor %}
          SELECT customer FROM orders WHERE day = :day;
        parameters: {day: "{{ ds }}"}
    - id: tell
      dependsOn: [store]
      email:
        to: [sales@example.com]
        subject: Orders of {{ ds }}
        html: "<ul>{% for row in ti.xcom_pull('store') %}<li>{{ row[0] }}</li>{% endfor %}</ul>"
