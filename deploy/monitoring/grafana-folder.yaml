apiVersion: 1
providers:
  - name: tenk
    type: file
    options:
      path: /etc/grafana/dashboards
