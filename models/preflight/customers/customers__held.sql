-- Written by `preflight compile` from contracts/customers.yml. Do not edit.
{{ preflight._rows_held_now('customers') }}
