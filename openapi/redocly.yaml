extends:
  - recommended-strict
rules:
  # The package declares no licence.
  info-license: off
  # The probes and the chain's verification take no input to refuse.
  operation-4xx-response: off
