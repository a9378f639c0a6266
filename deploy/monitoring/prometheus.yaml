# For Compose, whose DNS gives the address of every copy of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: tenk
    dns_sd_configs:
      - names: [gateway, tables, bots, scheduler]
        type: A
        port: 10010
        refresh_interval: 10s
