# promtool test rules tests/alerts_test.yml
rule_files: [../monitoring/osmlash-alerts.yml]
tests:
  - name: a restart is quiet; a shutdown and a stopped heart are not
    interval: 1m
    input_series:
      - {series: 'osmlash_up{instance="a"}', values: 1 0 1x8}
      - {series: 'osmlash_heartbeat_timestamp_seconds{instance="a"}', values: 0+60x10}
      - {series: 'osmlash_up{instance="b"}', values: 1 0x9}
      - {series: 'osmlash_up{instance="c"}', values: 1x10}
      - {series: 'osmlash_heartbeat_timestamp_seconds{instance="c"}', values: 0 60x9}
    alert_rule_test:
      - {eval_time: 2m, alertname: OsmlashNotAlive, exp_alerts: []}
      - eval_time: 8m
        alertname: OsmlashNotAlive
        exp_alerts:
          - exp_labels: {instance: b, severity: critical}
            exp_annotations: {summary: "opensm on b is dead or stuck, or runs without osmlash"}
          - exp_labels: {instance: c, severity: critical}
            exp_annotations: {summary: "opensm on c is dead or stuck, or runs without osmlash"}
      - {eval_time: 8m, alertname: OsmlashNoMetrics, exp_alerts: []}

  - name: nothing is scraped
    interval: 1m
    input_series: []
    alert_rule_test:
      - eval_time: 6m
        alertname: OsmlashNoMetrics
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No host reports on osmlash"}

  - name: a failover is quiet; two standbys are not
    interval: 1m
    input_series:
      - {series: 'osmlash_master{instance="a"}', values: 1 0x9}
      - {series: 'osmlash_master{instance="b"}', values: 0 0 1 1 1 0x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: OsmlashNoMaster, exp_alerts: []}
      - eval_time: 8m
        alertname: OsmlashNoMaster
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No opensm with osmlash is the master"}

  - name: only a master has to route and sweep
    interval: 1m
    input_series:
      - {series: 'osmlash_master{instance="a"}', values: 1x6}
      - {series: 'osmlash_routed{instance="a"}', values: 0x6}
      - {series: 'osmlash_subnet_up{instance="a"}', values: 0x6}
      - {series: 'osmlash_master{instance="b"}', values: 0x6}
      - {series: 'osmlash_routed{instance="b"}', values: 0x6}
      - {series: 'osmlash_subnet_up{instance="b"}', values: 0x6}
    alert_rule_test:
      - eval_time: 6m
        alertname: OsmlashNotRouting
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "The master on a does not route with osmlash"}
      - eval_time: 6m
        alertname: OsmlashSweepFails
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "Sweeps on a do not bring the subnet up"}

  - name: a device without tables pages once
    interval: 1m
    input_series:
      - {series: 'osmlash_device_without_tables{guid="g1",name="leaf3"}', values: 1x3}
      - {series: 'osmlash_devices_without_tables{instance="a"}', values: 1x3}
      - {series: 'osmlash_routing_errors{instance="a"}', values: 1x3}
      - {series: 'osmlash_devices_without_tables{instance="b"}', values: 0x3}
      - {series: 'osmlash_routing_errors{instance="b"}', values: 1x3}
    alert_rule_test:
      - eval_time: 2m
        alertname: OsmlashDeviceWithoutTables
        exp_alerts:
          - exp_labels: {guid: g1, name: leaf3, severity: critical}
            exp_annotations: {summary: "leaf3 (g1) lacks its tables"}
      - eval_time: 2m
        alertname: OsmlashRoutingErrors
        exp_alerts:
          - exp_labels: {instance: b, severity: critical}
            exp_annotations: {summary: "The routing on b has errors"}

  - name: parts are named, unless they are drained or soon back
    interval: 1m
    input_series:
      - {series: 'osmlash_part{state="down",part="one"}', values: 1x20}
      - {series: 'osmlash_part{state="down",part="two"}', values: 1 1 1 stale}
      - {series: 'osmlash_part{state="drained",part="three"}', values: 1x20}
      - {series: 'osmlash_part{state="held",part="four"}', values: 1x20}
      - {series: 'osmlash_part{state="slow",part="five"}', values: 1x20}
      - {series: 'osmlash_part{state="slow_host",part="six"}', values: 1x20}
    alert_rule_test:
      - eval_time: 6m
        alertname: OsmlashPartDown
        exp_alerts:
          - exp_labels: {state: down, part: one, severity: warning}
            exp_annotations: {summary: "one is down"}
      - eval_time: 6m
        alertname: OsmlashCableHeld
        exp_alerts:
          - exp_labels: {state: held, part: four, severity: warning}
            exp_annotations: {summary: "four flaps or reports errors"}
      - eval_time: 16m
        alertname: OsmlashCableSlow
        exp_alerts:
          - exp_labels: {state: slow, part: five, severity: warning}
            exp_annotations: {summary: "five runs slow"}

  - name: files and advice
    interval: 1m
    input_series:
      - {series: 'osmlash_drain_errors{instance="a"}', values: 0 1x9}
      - {series: 'osmlash_jobs_file_errors{instance="a"}', values: 1x9}
      - {series: 'osmlash_jobs_file_errors{instance="b"}', values: 1 0x9}
      - {series: 'osmlash_partitions_errors{instance="a"}', values: 2x9}
      - {series: 'osmlash_partitions_fell_back{instance="b"}', values: 1x9}
      - {series: 'osmlash_routing_rebalance_advised{instance="a"}', values: 1x70}
    alert_rule_test:
      - {eval_time: 1m, alertname: OsmlashDrainNotInForce, exp_alerts: []}
      - eval_time: 3m
        alertname: OsmlashDrainNotInForce
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Not all of the drain file on a is in force"}
      - eval_time: 6m
        alertname: OsmlashJobsFileFaulty
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "The routes on a no longer follow the jobs"}
      - eval_time: 6m
        alertname: OsmlashPartitionsFaulty
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "partitions.conf on a is faulty"}
          - exp_labels: {instance: b, severity: warning}
            exp_annotations: {summary: "partitions.conf on b is faulty"}
      - {eval_time: 30m, alertname: OsmlashRebalanceAdvised, exp_alerts: []}
      - eval_time: 65m
        alertname: OsmlashRebalanceAdvised
        exp_alerts:
          - exp_labels: {instance: a, severity: info}
            exp_annotations: {summary: "A rebalance on a is worth it"}

  - name: what slows jobs, and what waits for an operator
    interval: 1m
    input_series:
      - {series: 'osmlash_sweeping{instance="a"}', values: 0x20}
      - {series: 'osmlash_master{instance="a"}', values: 1x20}
      - {series: 'osmlash_sweeping{instance="b"}', values: 0x20}
      - {series: 'osmlash_master{instance="b"}', values: 0x20}
      - {series: 'osmlash_cable_errors_per_second{part="x"}', values: 3x20}
      - {series: 'osmlash_jobs_with_dead_rail{instance="a"}', values: 1x20}
      - {series: 'osmlash_part{part="x",state="found_idle"}', values: 1x20}
      - {series: 'osmlash_change_refused{instance="a"}', values: 1x20}
      - {series: 'osmlash_cabling_faults{instance="a"}', values: 2x20}
    alert_rule_test:
      - {eval_time: 0m, alertname: OsmlashNotSweeping, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashNotSweeping
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "The master on a has stopped sweeping"}
      - {eval_time: 0m, alertname: OsmlashCableErrors, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashCableErrors
        exp_alerts:
          - exp_labels: {part: x, severity: warning}
            exp_annotations: {summary: "x has errors"}
      - {eval_time: 0m, alertname: OsmlashDeadRail, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashDeadRail
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Running jobs have lost an adapter"}
      - {eval_time: 0m, alertname: OsmlashFoundIdle, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashFoundIdle
        exp_alerts:
          - exp_labels: {part: x, state: found_idle, severity: warning}
            exp_annotations: {summary: "x was left idle by an earlier master"}
      - {eval_time: 0m, alertname: OsmlashChangeRefused, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashChangeRefused
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "A planned change on a waits for --force"}
      - {eval_time: 0m, alertname: OsmlashMiscabled, exp_alerts: []}
      - eval_time: 16m
        alertname: OsmlashMiscabled
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "Cables are not where they belong"}
