-- Written by `preflight compile` from contracts/payments.yml. Do not edit.
{{ preflight._changed_verdicts('payments') }}
