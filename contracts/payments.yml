dataset: payments
version: 1.0.0
owner: payments-team
contact: payments@shop.example
system: payment-provider
description: One row for each payment that the provider captured.

files: demo/incoming/payments_{day:%Y-%m-%d}*.jsonl
seed: raw_payments

primary_key: [payment_id]
columns:
  - {name: payment_id, type: text}
  - {name: order_id, type: integer, required: true, references: orders.order_id}
  - {name: method, type: text, required: true, allowed: [card, wallet, transfer]}
  - name: captured
    type: numeric(10,2)
    unit: USD
    description: What the customer was charged.
    required: true

consumers:
  - {name: monthly_close, type: analysis, owner: finance, columns: [order_id, captured]}
