-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
{{ preflight._newly_held_rows('payments') }}
