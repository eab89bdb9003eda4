-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
{{ preflight._rows_held_now('payments') }}
