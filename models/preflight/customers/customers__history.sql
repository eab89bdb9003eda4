-- Written by `preflight compile` from contracts/customers.yml. Do not edit.
{{ preflight._changed_verdicts('customers') }}
