# The gateway's targets, judges and monitors. docs/gateway.md describes each field.
judges:
  local: local
monitors:
  demo:
    # Sized for `make traffic`, so that all of it is judged and drift is tested within a minute.
    sampling: {hourly_cap: 10000}
    baseline: {first: 180}
