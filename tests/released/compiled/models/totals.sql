{{ config(materialized='table', pre_hook="{{ preflight.require_columns(ref('orders'), [{'name': 'shop', 'type': 'integer'}], {'extra_columns': 'ignore'}) }}") }}
select shop, cast(sum(amount) as decimal(12,2)) as amount from {{ ref('orders') }} group by shop
