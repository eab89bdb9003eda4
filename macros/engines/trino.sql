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
