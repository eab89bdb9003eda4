version: 2

models:
  - name: daily_revenue
    description: What the shop earned each day, from the orders that kept their contract.
    columns:
      - name: order_date
        data_tests: [not_null, unique]
      - name: paid_orders
      - name: revenue
        description: In USD, after tax.
