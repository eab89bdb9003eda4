-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
{{ preflight._newly_held_rows('orders') }}
