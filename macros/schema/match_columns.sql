{#
  Stage 0: the declared names FULL OUTER JOIN the relation's columns, on what stays of a name when it is respelled.
  Gives `sources`, for each declared column the found ones that hold its values (own name first), and `extra`.
#}
{% macro _match_columns(relation, columns) %}
  {% if relation is string %}
    {% do exceptions.raise_compiler_error('preflight needs a whole table or view here. Pass source() or ref(), and take any `where` off the test.') %}
  {% endif %}
  {% set today = preflight._now().date().isoformat() %}
  {% set names = [] %}
  {% for column in columns %}
    {% do names.append({'name': column.name | string, 'column': loop.index0, 'suffix': '', 'is_alias': false}) %}
    {% set position = loop.index0 %}
    {% for alias in column.get('aliases', []) %}
      {% if alias is string or (alias.get('until') or today) | string >= today %}
        {% do names.append({'name': alias if alias is string else alias.name, 'column': position, 'suffix': '_' ~ loop.index, 'is_alias': true}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set join_sql %}
    select declared.number, found.ordinal_position, found.column_name, found.data_type
    from (
      select number, {{ preflight._name_key('name') }} as name_key
      from (values {% for entry in names %}({{ loop.index0 }}, {{ preflight._literal(entry.name) }}){{ ', ' if not loop.last }}{% endfor %}) as names (number, name)
    ) as declared
    full outer join (
      select *, {{ preflight._name_key('column_name') }} as name_key from ({{ preflight._columns_sql(relation) }}) as listed
    ) as found on found.name_key = declared.name_key
    order by 2, 1
  {% endset %}
  {% set pairs = run_query(join_sql).rows | selectattr('1', 'ne', none) | list %}

  {% set taken = {} %}
  {% for exact_only in [true, false] %}
    {% for number, position, name, data_type in pairs if number is not none %}
      {% set entry = names[number | int] %}
      {% set exact = name == entry.name or (not preflight._keeps_case() and name | lower == entry.name | lower) %}
      {% if (exact or not exact_only) and 'found' not in entry and position not in taken %}
        {% do taken.update({position: true}) %}
        {% do entry.update({'found': name, 'data_type': data_type | lower, 'type': preflight._type(data_type, found=true), 'exact': exact, 'rivals': []}) %}
      {% elif not exact_only and position not in taken and not entry.exact %}
        {% do entry.rivals.append(name) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set shape = {'exists': pairs | length > 0, 'sources': [], 'extra': [], 'unread': []} %}
  {% for column in columns %}{% do shape.sources.append([]) %}{% endfor %}
  {% for entry in names if 'found' in entry %}{% do shape.sources[entry.column].append(entry) %}{% endfor %}
  {% for number, position, name, data_type in pairs if position not in taken %}
    {% do taken.update({position: true}) %}
    {% set other = {'found': name, 'data_type': data_type | lower, 'type': preflight._type(data_type, found=true)} %}
    {% do shape.unread.append(other) %}
    {% if not modules.re.match('(?is)_batch_id$|.*__v_text$|_(dlt|airbyte|fivetran)_', name) %}{% do shape.extra.append(other) %}{% endif %}
  {% endfor %}
  {{ return(shape) }}
{% endmacro %}

{% macro _name_key(name) -%}
  lower(replace(replace(replace(replace(replace({{ name }}, ' ', ''), '_', ''), '-', ''), '.', ''), '/', ''))
{%- endmacro %}
