-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
{{ preflight._rows_held_now('orders') }}
