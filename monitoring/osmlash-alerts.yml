# Prometheus alert rules for the metrics in osmlash.prom. docs/monitoring.md says how to answer each.
groups:
  - name: osmlash
    rules:
      - alert: OsmlashNotAlive
        expr: osmlash_up == 0 or time() - osmlash_heartbeat_timestamp_seconds > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "opensm on {{ $labels.instance }} is dead or stuck, or runs without osmlash"

      - alert: OsmlashNoMetrics
        expr: absent(osmlash_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No host reports on osmlash"

      - alert: OsmlashNoMaster
        expr: max(osmlash_master) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No opensm with osmlash is the master"

      - alert: OsmlashNotRouting
        expr: osmlash_routed == 0 and osmlash_master == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The master on {{ $labels.instance }} does not route with osmlash"

      - alert: OsmlashSweepFails
        expr: osmlash_subnet_up == 0 and osmlash_master == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Sweeps on {{ $labels.instance }} do not bring the subnet up"

      - alert: OsmlashNotSweeping
        expr: osmlash_sweeping == 0 and osmlash_master == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The master on {{ $labels.instance }} has stopped sweeping"

      - alert: OsmlashDeviceWithoutTables
        expr: osmlash_device_without_tables == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} ({{ $labels.guid }}) lacks its tables"

      - alert: OsmlashRoutingErrors
        expr: osmlash_routing_errors > 0 and osmlash_devices_without_tables == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The routing on {{ $labels.instance }} has errors"

      - alert: OsmlashPartDown
        expr: osmlash_part{state="down"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} is down"

      - alert: OsmlashCableHeld
        expr: osmlash_part{state="held"} == 1
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} flaps or reports errors"

      - alert: OsmlashCableErrors
        expr: osmlash_cable_errors_per_second > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} has errors"

      - alert: OsmlashDeadRail
        expr: osmlash_jobs_with_dead_rail > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Running jobs have lost an adapter"

      - alert: OsmlashFoundIdle
        expr: osmlash_part{state="found_idle"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} was left idle by an earlier master"

      - alert: OsmlashChangeRefused
        expr: osmlash_change_refused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A planned change on {{ $labels.instance }} waits for --force"

      - alert: OsmlashMiscabled
        expr: osmlash_cabling_faults > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Cables are not where they belong"

      - alert: OsmlashCableSlow
        expr: osmlash_part{state="slow"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.part }} runs slow"

      - alert: OsmlashDrainNotInForce
        expr: osmlash_drain_errors > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Not all of the drain file on {{ $labels.instance }} is in force"

      - alert: OsmlashJobsFileFaulty
        expr: osmlash_jobs_file_errors > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The routes on {{ $labels.instance }} no longer follow the jobs"

      - alert: OsmlashPartitionsFaulty
        expr: osmlash_partitions_errors > 0 or osmlash_partitions_fell_back == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "partitions.conf on {{ $labels.instance }} is faulty"

      - alert: OsmlashRebalanceAdvised
        expr: osmlash_routing_rebalance_advised == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "A rebalance on {{ $labels.instance }} is worth it"
