# The user's own source, with every public generic test and each of its arguments.
version: 2
sources:
  - name: mine
    schema: raw
    tables:
      - name: shops
      - name: numbers
        data_tests:
          - preflight.has_columns:
              name: has_columns_passes
              arguments:
                columns: [{name: m, type: integer, aliases: [n]}, {name: gone, type: text, may_be_absent: true}]
          - preflight.has_columns:
              name: has_columns_warns
              arguments: {columns: [{name: n, type: integer}], action: warn}
          - preflight.has_columns:
              name: has_columns_fails
              arguments: {columns: [{name: n, type: integer}], enforcement: {extra_columns: block}}
          - preflight.expect: {name: expect_passes, arguments: {condition: n > 2, tolerance: 50%, batch_by: part}}
          - preflight.expect: {name: expect_fails, arguments: {condition: n > 1}}
        columns:
          - name: sparse
            data_tests:
              - preflight.required: {name: required_passes, arguments: {tolerance: 1, batch_by: part}}
              - preflight.required: {name: required_fails}
              - preflight.no_repeats: {name: no_repeats_passes, arguments: {tolerance: 0, batch_by: part}}
              - preflight.no_repeats: {name: no_repeats_fails}
