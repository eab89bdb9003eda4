# The shop's warehouse. A project that installs the package keeps its own profile.
preflight_shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: warehouse.duckdb
      threads: 2
