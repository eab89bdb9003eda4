-- Written by `preflight compile` from contracts/shops.odcs.yaml. Do not edit.

{{ config(pre_hook="{{ preflight._require_accepted(ref('shops__audit'), ref('shops__checked')) }}") }}

-- depends_on: {{ ref('shops__quarantine') }}
select
  cast(checked."id" as bigint) as "id",
  cast(checked."rating" as {% if target.type in ['duckdb', 'trino'] %}double{% else %}double precision{% endif %}) as "rating",
  cast(checked."is_open" as boolean) as "is_open",
  cast(checked."opens" as {% if target.type in ['trino'] %}time(6){% else %}time{% endif %}) as "opens",
  cast(checked."opened_at" as {% if target.type in ['trino'] %}timestamp(6){% else %}timestamp{% endif %}) as "opened_at",
  cast(checked."paid_at" as {% if target.type in ['trino'] %}timestamp(6) with time zone{% else %}timestamptz{% endif %}) as "paid_at",
  cast(checked."token" as uuid) as "token",
  cast(checked."logo" as {% if target.type in ['duckdb'] %}blob{% elif target.type in ['trino'] %}varbinary{% else %}bytea{% endif %}) as "logo",
  cast(checked."address" as {% if target.type in ['duckdb', 'trino'] %}json{% else %}jsonb{% endif %}) as "address",
  cast(checked."tags" as {% if target.type in ['duckdb', 'trino'] %}json{% else %}jsonb{% endif %}) as "tags"
from (select * from {{ ref('shops__checked') }}) as checked
join (select * from {{ ref('shops__audit') }}) as audit on audit._batch = checked._batch
where not (
  audit.verdict = 'block'
  or checked._breaks_type_id
  or checked._breaks_type_rating
  or checked._breaks_type_is_open
  or checked._breaks_type_opens
  or checked._breaks_type_opened_at
  or checked._breaks_type_paid_at
  or checked._breaks_type_token
  or checked._breaks_type_logo
  or checked._breaks_type_address
  or checked._breaks_type_tags
  or checked._breaks_max_id
)
