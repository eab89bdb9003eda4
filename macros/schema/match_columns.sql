{#
  Stage 0: the declared names FULL OUTER JOIN the relation's columns. What is left on both sides is then matched as
  `preflight check` matches it: apart from letter case and padding, and then apart from separators too.
  Returns `sources`, for each declared column the found ones that hold its values (own name first), and `extra`.
  A column with a path lists in `tops` the column that each of its paths starts at.
#}
{% macro _match_columns(relation, columns) %}
  {% if relation is string %}
    {% do exceptions.raise_compiler_error('preflight needs a whole table or view here. Pass source() or ref(), and take any `where` off the test.') %}
  {% endif %}
  {% set today = preflight._now().date().isoformat() %}
  {% set names, tops = [], [] %}
  {% for column in columns %}
    {% do names.append({'name': column.name | string, 'column': loop.index0, 'suffix': '', 'is_alias': false, 'has_path': 'tops' in column}) %}
    {% set position = loop.index0 %}
    {% if 'tops' in column %}{% do tops.append({'name': column.tops[0], 'column': position, 'suffix': '', 'is_alias': false}) %}{% endif %}
    {% for alias in column.get('aliases', []) %}
      {% if alias is string or (alias.get('until') or today) | string >= today %}
        {% set name = column.tops[loop.index] if 'tops' in column else alias if alias is string else alias.name %}
        {% do (tops if 'tops' in column else names).append({'name': name, 'column': position, 'suffix': '_' ~ loop.index, 'is_alias': true}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set folded = '' if preflight._keeps_case() else 'lower' %}
  {% set rows = [] %}
  {% for entry in names %}{% do rows.append([loop.index0, preflight._literal(entry.name)]) %}{% endfor %}
  {% set join_sql %}
    select declared.nth, found.ordinal_position, found.column_name, found.data_type
    from ({{ preflight._values(['nth', 'name'], rows or [[-1, "''"]]) }}) as declared
    full outer join ({{ preflight._columns_sql(relation) }}) as found on {{ folded }}(found.column_name) = {{ folded }}(declared.name)
    order by 2, 1
  {% endset %}
  {% set found = {} %}
  {% set lowered = names | map(attribute='name') | map('lower') | list %}
  {% set rows = run_query(join_sql).rows | list %}
  {#- `preflight load` stores a path's value under the column's name. In any other table, that name is another column. #}
  {% set is_loaded = '_batch_id' in rows | map(attribute=2) | select | map('lower') | list %}
  {% for entry in names if entry.has_path and not is_loaded %}{% do entry.update({'is_idle': true}) %}{% endfor %}
  {% for number, position, name, data_type in rows if position is not none %}
    {% do found.setdefault(position, {'found': name, 'data_type': data_type | lower, 'type': preflight._type(data_type, found=true)}) %}
    {#- Where two declared names differ only in case, only the exact one settles it. #}
    {% if names and number is not none and 'found' not in names[number | int] and not names[number | int].is_idle and 'is_taken' not in found[position]
      and (names[number | int].name == name or lowered.count(lowered[number | int]) == 1) %}
      {% do preflight._pair(names[number | int], found[position], exact=true) %}
    {% endif %}
  {% endfor %}

  {% for loosely in [false, true] %}
    {% set groups = {} %}
    {% for entry in names if 'found' not in entry and not entry.is_idle %}
      {% do groups.setdefault(preflight._name_key(entry.name, loosely), ([], []))[0].append(entry) %}
    {% endfor %}
    {% for other in found.values() if 'is_taken' not in other %}
      {% do groups.get(preflight._name_key(other.found, loosely), ([], []))[1].append(other) %}
    {% endfor %}
    {% for wanted, offered in groups.values() if offered %}
      {% do preflight._pair(wanted[0], offered[0], exact=false) %}
      {% if wanted | length > 1 or offered | length > 1 %}
        {% do wanted[0].update({'ambiguity': offered | map(attribute='found') | join(' and ') ~ ' could be read as ' ~ wanted | map(attribute='name') | join(' or ')}) %}
      {% endif %}
    {% endfor %}
  {% endfor %}

  {% set matched = {'exists': found | length > 0, 'sources': [], 'extra': [], 'unread': []} %}
  {% for column in columns %}{% do matched.sources.append([]) %}{% endfor %}
  {% for entry in names if 'found' in entry %}{% do matched.sources[entry.column].append(entry) %}{% endfor %}
  {% set by_name = names | selectattr('has_path') | selectattr('found') | map(attribute='column') | list %}
  {% for top in tops if top.column not in by_name %}
    {% set exact, alike = [], [] %}
    {% for other in found.values() if preflight._name_key(other.found, true) == preflight._name_key(top.name, true) %}
      {% set is_same = other.found == top.name or (folded and other.found | lower == top.name | lower) %}
      {% do (exact if is_same else alike).append(other) %}
    {% endfor %}
    {% for other in (exact + alike)[:1] %}
      {% do top.update({'found': other.found, 'data_type': other.data_type, 'type': other.type, 'exact': exact | length > 0, 'is_top': true}) %}
      {% if not exact and alike[1:] %}{% do top.update({'ambiguity': alike | join(' and ', 'found') ~ ' could be read as ' ~ top.name}) %}{% endif %}
      {% do other.update({'has_paths': true}) %}
      {% do matched.sources[top.column].append(top) %}
    {% endfor %}
  {% endfor %}
  {% for other in found.values() if 'is_taken' not in other %}
    {% do matched.unread.append(other) %}
    {% if not other.has_paths and not modules.re.match('(?is)^(_batch_id$|.*__v_text$|_(dlt|airbyte|fivetran)_)', other.found) %}{% do matched.extra.append(other) %}{% endif %}
  {% endfor %}
  {{ return(matched) }}
{% endmacro %}

{% macro _pair(declared, found, exact) %}
  {% do declared.update(found) %}
  {% do declared.update({'exact': exact}) %}
  {% do found.update({'is_taken': true}) %}
{% endmacro %}

{% macro _name_key(name, loosely) %}
  {% set folded = name.casefold().replace('ß', 'ss') %}
  {{ return((modules.re.sub('[_./-]', '', folded).split() | join or name) if loosely else folded.strip()) }}
{% endmacro %}
