-- No paid order is lost or counted twice on its way into the daily figures.
with reported as (
    select sum(paid_orders) as orders, sum(revenue) as revenue from {{ ref('daily_revenue') }}
),

paid as (
    select count(*) as orders, sum(amount) as revenue from {{ ref('orders') }} where status = 'paid'
)

select reported.*, paid.orders as paid_orders, paid.revenue as paid_revenue
from reported
cross join paid
where coalesce(reported.orders, 0) <> paid.orders or reported.revenue is distinct from paid.revenue
