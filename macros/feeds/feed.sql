{# A feed is named by its stem, as in `orders` or `orders_v2`. What its models share is in the meta of `STEM__checked`. #}

{% macro _node(name) %}
  {{ return(graph.nodes['model.' ~ model.package_name ~ '.' ~ name]) }}
{% endmacro %}

{% macro _meta(stem, part) %}
  {{ return(preflight._node(stem ~ '__checked').config.meta.get('preflight_' ~ part)) }}
{% endmacro %}

{# A model's table, or none if it has none yet. Unlike `ref`, it can name a model that is built later. #}
{% macro _built(name) %}
  {% set node = preflight._node(name) %}
  {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}

{# The rules of a feed, or those that are listed, as the macros of audit.sql take them.
  `is_packed` is for the rows of the checked model's table. #}
{% macro _rules(given, is_packed=false) %}
  {% if model.name.endswith('__audit') %}{% do preflight._use_utc() %}{% endif %}
  {% set rules = [] %}
  {% for rule in ([] if not execute else preflight._meta(given, 'rules') if given is string else given) %}
    {% set usual = {'kind': 'row', 'is_past': 'audit.' ~ rule.name ~ ' > 0', 'reason': preflight._literal(rule.label)} %}
    {% if is_packed and not rule.get('has_column') %}
      {% set is_listed = preflight._call('contains:tt', 'checked._breaks_rules', "' " ~ rule.name ~ " '") %}
      {% do usual.update({'mark': 'checked._breaks_rules', 'breaks': 'coalesce(' ~ is_listed ~ ', false)'}) %}
    {% else %}
      {% do usual.update({'mark': 'checked._breaks_' ~ rule.name, 'breaks': 'checked._breaks_' ~ rule.name}) %}
    {% endif %}
    {% do usual.update(rule) %}
    {% do rules.append(usual) %}
  {% endfor %}
  {{ return(rules) }}
{% endmacro %}

{#
  The checked model keeps a row's flags as one text, `_breaks_rules`, which is null for most rows: a column for each rule
  takes as long to write as the data does. Only a flag that can be null, such as a lookup's, has a column of its own.
#}
{% macro _packed_flags(rules) %}
  {% set flags, names = ['false'], [] %}
  {% for rule in rules if rule.kind == 'row' and not rule.get('has_column') %}
    {% do flags.append('_breaks_' ~ rule.name) %}
    {% do names.append('case when _breaks_' ~ rule.name ~ " then '" ~ rule.name ~ "' end") %}
  {% endfor %}
  {{ return('case when ' ~ flags | join(' or ') ~ " then ' ' || " ~ preflight._joined(names, ' ') ~ " || ' ' end") }}
{% endmacro %}

{# `_is_held` on the checked model's table. Most rows have no flag, and so need no look at each rule. #}
{% macro _is_stored_row_held(rules) -%}
  case when audit.verdict = 'block' then true
    when checked._breaks_rules is not null{% for rule in rules if rule.get('has_column') %} or {{ rule.breaks }}{% endfor %}
    then {{ preflight._is_held(rules) }}
    else false end
{%- endmacro %}

{# A FROM clause of each `checked` row with its batch's row of the `audit`. #}
{% macro _audited_rows(stem) -%}
  (select * from {{ ref(stem ~ '__checked') }}) as checked
  join (select * from {{ ref(stem ~ '__audit') }}) as audit on audit._batch = checked._batch
{%- endmacro %}

{# The same, for the rows that are accepted. The edge makes dbt run the audit's tests before the model that reads them. #}
{% macro _accepted_rows(stem) -%}
  {% do ref(stem ~ '__held') -%}
  {{ preflight._audited_rows(stem) }}
  where not ({{ preflight._is_stored_row_held(preflight._rules(stem, true)) }})
{%- endmacro %}

{% macro _require_adapter(listed) %}
  {% if execute and preflight._engine() not in listed %}
    {% set remedy = 'Add ' ~ preflight._engine() ~ ' to dbt.adapters in the contract or its _defaults.yml, and run `preflight compile`.' if preflight._engine()
      else 'dbt.adapters cannot list that adapter. Use the tests has_columns, expect, required and no_repeats by hand.' %}
    {% do exceptions.raise_compiler_error('This was compiled for ' ~ listed | join(', ') ~ ', and the target is ' ~ target.type ~ '. ' ~ remedy) %}
  {% endif %}
  {% if preflight._is_running() and preflight._dialect().has_self_test %}{% do preflight._require_known_answers() %}{% endif %}
  {{ return('') }}
{% endmacro %}
