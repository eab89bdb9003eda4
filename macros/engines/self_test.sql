{#
  On an engine that preflight's own tests cannot reach, each build first runs the cases of known_answers.sql there, and
  no gate runs unless every answer is DuckDB's. The var `preflight_known_differences` lists cases or groups to leave out.
#}
{% macro _require_known_answers() %}
  {# `graph` is the one thing that the nodes of a run share. #}
  {% if graph.get('preflight_self_test', [none])[0] != invocation_id %}
    {% do log("Running preflight's self-test on " ~ target.type, info=true) %}
    {% do graph.update({'preflight_self_test': [invocation_id, preflight._wrong_answers()]}) %}
  {% endif %}
  {% set wrong = graph['preflight_self_test'][1] %}
  {% if wrong %}
    {% set lines = ["preflight's self-test failed: " ~ target.type ~ ' does not answer as DuckDB does, so a verdict could be wrong.'] %}
    {% for name, message in wrong %}{% do lines.append('  ' ~ preflight._printable(name ~ ': ' ~ message)) %}{% endfor %}
    {% do lines.append('Please report this. If no contract of yours depends on them, list these names in the var preflight_known_differences.') %}
    {% do exceptions.raise_compiler_error(lines | join('\n')) %}
  {% endif %}
{% endmacro %}

{% macro default___known_queries() %}{{ preflight._unsupported_adapter() }}{% endmacro %}

{# Each case that differs, as its name and its first wrong answer. #}
{% macro _wrong_answers() %}
  {% set known, wrong = fromjson(preflight._known_answers()), [] %}
  {% set left_out = var('preflight_known_differences', []) %}
  {% for group, own in fromjson(adapter.dispatch('_known_queries', 'preflight')()).items() if group not in left_out %}
    {% do log("preflight's self-test: " ~ group) %}
    {% set names, values = own.cases | reject('in', left_out) | list, ['nth'] %}
    {% for name in names %}{% do values.append(preflight._known_case(own.cases[name]) ~ ' as answer_' ~ loop.index) %}{% endfor %}
    {% set rows = run_query('select ' ~ values | join(',\n') ~ '\nfrom (' ~ preflight._known_inputs(known[group], own.inputs) ~ ') as inputs order by nth').rows %}
    {% for name in names %}
      {% set position, case, differing = loop.index, known[group].answers[name], [] %}
      {% for given in known[group].rows %}
        {% set expected, found = case.rows.get(loop.index0 | string, case.usual), rows[loop.index0][position] %}
        {% if preflight._plain_answer(expected, case.kind) != preflight._plain_answer(found, case.kind) %}
          {% do differing.append(tojson(given) ~ ' returned ' ~ tojson(found) ~ ', not ' ~ tojson(expected)) %}
        {% endif %}
      {% endfor %}
      {% if differing %}{% do wrong.append((name, differing[0])) %}{% endif %}
    {% endfor %}
  {% endfor %}
  {{ return(wrong) }}
{% endmacro %}

{# The group's rows. `inputs` is SQL for each column, on the texts `text_0`, `text_1`… #}
{% macro _known_inputs(group, inputs) %}
  {% set names, rows, no_text = ['nth'], [], preflight._as_varchar('null') %}
  {% for _ in group.rows[0] %}{% do names.append('text_' ~ loop.index0) %}{% endfor %}
  {% for row in group.rows %}
    {% set cells = [loop.index0] %}
    {% for text in row %}{% do cells.append(no_text if text is none else preflight._literal(text)) %}{% endfor %}
    {% do rows.append(cells) %}
  {% endfor %}
  {{ return('select nth, ' ~ inputs ~ ' from (' ~ preflight._values(names, rows) ~ ') as texts') }}
{% endmacro %}

{# A case is SQL for a text, or a conversion, which is put together as a gate's is. #}
{% macro _known_case(case) %}
  {% if case is string %}{{ return(case) }}{% endif %}
  {% set source = {'found': case.column, 'type': preflight._type(case.found)} %}
  {{ return(case.as_text.replace('«raw»', preflight._conversion(source, {'type': case.wanted}, preflight._conversions(), {})[0])) }}
{% endmacro %}

{# Engines write a number in their own ways. #}
{% macro _plain_answer(text, kind) %}
  {% if text is none or kind not in ('float', 'numeric') %}{{ return(text) }}{% endif %}
  {{ return(text | float(text) if kind == 'float' else text.rstrip('0').rstrip('.') if '.' in text else text) }}
{% endmacro %}
