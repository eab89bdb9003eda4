-- Written by `preflight compile` from contracts/customers.yml. Do not edit.
{{ preflight._newly_held_rows('customers') }}
