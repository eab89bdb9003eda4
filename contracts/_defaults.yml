owner: checkout-team
contact: checkout@shop.example
system: shop-app
change_policy: {notice_days: 30}
dbt: {adapters: [duckdb]}
