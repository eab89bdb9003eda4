dataset: meters
version: 1.0.0
columns:
  - {name: reading, type: integer, unit: Wh, max_shift: 5x}
