{# Every model is a table, and an incremental one is added to. #}
{% macro build_table() %}
  {{ run_hooks(pre_hooks) }}
  {% call statement('main') %}{{ 'insert into ' ~ this if is_incremental() else 'create table ' ~ this ~ ' as' }} {{ sql }}{% endcall %}
  {{ run_hooks(post_hooks) }}
  {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmacro %}

{% materialization table, adapter='bigquery' %}{{ return(build_table()) }}{% endmaterialization %}
{% materialization view, adapter='bigquery' %}{{ return(build_table()) }}{% endmaterialization %}
{% materialization incremental, adapter='bigquery' %}{{ return(build_table()) }}{% endmaterialization %}

{% materialization seed, adapter='bigquery' %}
  {% set table, rows, columns = load_agate_table(), [], [] %}
  {% do store_result('agate_table', response='OK', agate_table=table) %}
  {% for name in table.column_names %}{% do columns.append(preflight._quoted(name)) %}{% endfor %}
  {% for row in table.rows %}
    {% set cells = [] %}
    {% for value in row %}{% do cells.append('cast(null as string)' if value is none else preflight._literal(value)) %}{% endfor %}
    {% do rows.append(cells) %}
  {% endfor %}
  {% call statement('main') %}create table {{ this }} as {{ preflight._values(columns, rows) }}{% endcall %}
  {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}

{% macro bigquery__hash(field) %}to_hex(md5(cast({{ field }} as string))){% endmacro %}
