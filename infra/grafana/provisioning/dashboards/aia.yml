apiVersion: 1
providers:
  - name: aia
    type: file
    allowUiUpdates: false
    options:
      path: /etc/grafana/dashboards
