name: dbt_bigquery
version: 1.0.0
