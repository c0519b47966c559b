rule_files: [alerts.yml]
tests:
  - name: a healthy worker that then stops
    interval: 1m
    input_series:
      - { series: weatherwake_unchecked_seconds, values: 0+0x60 stale }
      - { series: weatherwake_store_up, values: 1+0x60 stale }
      - { series: weatherwake_outbox_failed, values: 0+0x60 stale }
      - { series: weatherwake_outbox_oldest_age_seconds, values: 5+0x60 stale }
      - { series: 'weatherwake_budget_left{budget="checks"}', values: 50+0x60 stale }
      - { series: 'weatherwake_budget_left{budget="lookups"}', values: 0+0x60 stale }
    promql_expr_test:
      - { eval_time: 60m, expr: ALERTS, exp_samples: [] }
      - eval_time: 70m
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: '{alertname="WeatherWakeIsNotLooking"}', value: 1 }

  - name: everything goes wrong
    interval: 1m
    input_series:
      - { series: weatherwake_unchecked_seconds, values: 0+60x60 }
      - { series: weatherwake_store_up, values: 0+0x60 }
      - { series: weatherwake_outbox_failed, values: 2+0x60 }
      - { series: weatherwake_outbox_oldest_age_seconds, values: 0+60x60 }
      - { series: 'weatherwake_budget_left{budget="checks"}', values: 0+0x60 }
      - { series: 'weatherwake_due_lag_seconds_bucket{le="300"}', values: 0+0x60 }
      - { series: 'weatherwake_due_lag_seconds_bucket{le="1800"}', values: 0+1x60 }
      - { series: 'weatherwake_due_lag_seconds_bucket{le="+Inf"}', values: 0+1x60 }
      - { series: 'weatherwake_check_failures_total{reason="permanent"}', values: 0+1x60 }
    promql_expr_test:
      - eval_time: 60m
        expr: count(ALERTS{alertstate="firing"})
        exp_samples:
          - { labels: "{}", value: 7 }
