# The gateway's config under `make up`, unless AIA_CONFIG names another.
monitors:
  demo:
    # Sized for `make traffic`, so that all of it is judged and drift is tested.
    sampling: {hourly_cap: 10000}
    baseline: {first: 180}
