{# What Trino does differently. Its conversions and type names are in generated.sql. #}

{% macro trino___json_text(sql, family) %}
  {% if family in ('array', 'struct', 'other') %}
    {% set value = "format('%s', " ~ sql ~ ')' if family == 'other' else sql %}
  {% elif family == 'binary' %}
    {% set value = 'to_hex(' ~ sql ~ ')' %}
  {% elif family in ('integer', 'numeric', 'float', 'boolean', 'json') %}
    {% set value = sql %}
  {% else %}
    {% set value = 'cast(' ~ ('at_timezone(' ~ sql ~ ", 'UTC')" if family == 'timestamptz' else sql) ~ ' as varchar)' %}
  {% endif %}
  {{ return('json_format(cast(' ~ value ~ ' as json))') }}
{% endmacro %}

{# The lake's table formats have no JSON, and Iceberg has no smallint. #}
{% macro trino___stored_type(name) %}
  {% if not execute or name not in ('json', 'smallint') %}{{ return(name) }}{% endif %}
  {% set query = 'select connector_name from system.metadata.catalogs where catalog_name = lower(' ~ preflight._literal(model.database) ~ ')' %}
  {% set lacking = {'iceberg': {'json': 'varchar', 'smallint': 'integer'}, 'hive': {'json': 'varchar'}, 'delta_lake': {'json': 'varchar'}} %}
  {{ return(lacking.get(run_query(query).rows[0][0], {}).get(name, name)) }}
{% endmacro %}

{% macro trino___stored(sql, name) %}
  {{ return('json_format(' ~ sql ~ ')' if name == 'json' else preflight.default___stored(sql, name)) }}
{% endmacro %}

{% macro trino___restored_json(sql) %}
  {{ return(sql if preflight._stored_type('json') == 'json' else 'json_parse(' ~ sql ~ ')') }}
{% endmacro %}

{% macro trino___query_types(query, header) %}
  {% set names = get_column_schema_from_query(query, header) | map(attribute='name') | list %}
  {% set listed %}
    select {% for name in names %}typeof(given.{{ preflight._quoted(name) }}) as type_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}
    from (select 1 as one) as always
    left join (select * from ({{ query }}
    ) as query limit 0) as given on true
  {% endset %}
  {{ return(zip(names, run_query(listed).rows[0]) | list) }}
{% endmacro %}
