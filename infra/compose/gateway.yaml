# The gateway's targets, judges and monitors. docs/gateway.md describes each field.
judges:
  local: local
monitors:
  demo:
    judges: [local]
