{# Whether dbt is building or testing. `dbt compile` and `dbt docs` must work on a broken feed too. #}
{% macro _is_running() %}
  {{ return(execute and flags.WHICH in ('run', 'build', 'test', 'retry')) }}
{% endmacro %}

{# Whether rows are being validated. Under `--empty` there are none, and no rule can be broken. #}
{% macro _is_validating() %}
  {{ return(preflight._is_running() and not invocation_args_dict.get('empty')) }}
{% endmacro %}

{# The run's clock, in UTC with no zone: the var `preflight_now`, or the start of the run. #}
{% macro _now() %}
  {% set given = var('preflight_now', none) %}
  {% if given and not modules.re.match('^[0-9]{4}-[0-9]{2}-[0-9]{2}', given | string) %}
    {% do exceptions.raise_compiler_error('preflight_now: ' ~ given ~ ' is not a timestamp. Write it like 2027-03-01T09:30:00Z.') %}
  {% endif %}
  {{ return(preflight._in_utc(given or run_started_at)) }}
{% endmacro %}

{% macro _run_started_at() %}
  {{ return("cast('" ~ preflight._in_utc(run_started_at) ~ "' as " ~ preflight._dialect().get('timestamp') ~ ')') }}
{% endmacro %}

{# dbt 2.0 reads no time without seconds, and can drop a zone only by way of text. #}
{% macro _in_utc(timestamp) %}
  {% set text = modules.re.sub('^(.{11}[0-9]{2}:[0-9]{2})(?!:)', '\\g<1>:00', (timestamp | string).replace('Z', '+00:00')) %}
  {% set parsed = modules.datetime.datetime.fromisoformat(text) %}
  {% if parsed.tzinfo is none %}{{ return(parsed) }}{% endif %}
  {{ return(modules.datetime.datetime.fromisoformat(parsed.astimezone(modules.pytz.utc).strftime('%Y-%m-%d %H:%M:%S.%f')[:26])) }}
{% endmacro %}
