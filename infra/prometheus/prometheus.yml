global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - /etc/prometheus/alerts.yml

scrape_configs:
  - job_name: aia
    # Compose answers a service's name with the address of each replica.
    dns_sd_configs:
      - names: [collector, content-gate, behavior-judge, interpreter, reporter]
        type: A
        port: 8000
        refresh_interval: 10s
      - names: [gateway]
        type: A
        port: 8080
        refresh_interval: 10s
    relabel_configs:
      - source_labels: [__meta_dns_name]
        target_label: service
