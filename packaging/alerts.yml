# Prometheus rules for what `weatherwake worker --http` serves at /metrics.
# Gauges come from the store, so every worker gives the same.
groups:
  - name: weatherwake
    rules:
      - alert: WeatherWakeIsNotLooking
        expr: max(weatherwake_unchecked_seconds) > 1200 or absent(weatherwake_unchecked_seconds)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Due wakes go unchecked. Run weatherwake doctor.

      - alert: WeatherWakeEventsAreLate
        expr: max(weatherwake_outbox_oldest_age_seconds) > 900
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: A target is down, or no worker has it. Run weatherwake doctor.

      - alert: WeatherWakeEventsFailed
        expr: max(weatherwake_outbox_failed) > 0
        labels: { severity: warning }
        annotations:
          summary: Mend the target and run weatherwake redeliver --failed, or discard its events.

      - alert: WeatherWakeStoreIsDown
        expr: min(weatherwake_store_up) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A worker cannot read the store. Look at the database, and at the worker's log.

      - alert: WeatherWakeBudgetIsSpent
        expr: max(weatherwake_budget_left{budget="checks"}) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The day's calls for checks are spent. Raise WEATHERWAKE_MAX_CALLS_PER_DAY, or cancel wakes.

      - alert: WeatherWakeIsBehind
        expr: histogram_quantile(0.9, sum by (le) (rate(weatherwake_due_lag_seconds_bucket[15m]))) > 300
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Checks start over 5 minutes late. A source is slow, or workers are too few.

      - alert: WeatherWakeChecksAreRefused
        expr: sum by (reason) (increase(weatherwake_check_failures_total{reason=~"permanent|unreadable"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A source refuses, or a worker is older than the servers. Run weatherwake doctor.
