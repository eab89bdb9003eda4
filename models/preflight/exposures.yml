# Written by `preflight compile` from the contracts. Do not edit.
version: 2
exposures:
- name: monthly_close
  label: monthly_close
  type: analysis
  owner: {name: finance}
  depends_on: [ref('payments')]
- name: revenue_dashboard
  label: revenue_dashboard
  type: dashboard
  owner: {name: finance}
  depends_on: [ref('orders')]
