-- Written by `preflight compile` from contracts/orders.yml. Do not edit.
{{ preflight._changed_verdicts('orders') }}
