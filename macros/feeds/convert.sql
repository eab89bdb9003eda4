{# SQL for the value of one found column as the declared type, and for whether it is empty. #}
{% macro _conversion(source, column, templates, own) %}
  {% set wanted = preflight._type(column.type) %}
  {% set forms = preflight._forms(wanted, templates) %}
  {% set text = own.get(column.get('spelling', column.type), forms.text) %}
  {% do forms.update({'text': text.replace('«plain»', forms.plain).replace('«empty»', templates.empty.text)}) %}
  {% if not source %}{{ return(('cast(null as ' ~ forms.type ~ ')', 'true')) }}{% endif %}
  {% set found, name = source.type, preflight._quoted(source.found) %}
  {% set kind = 'float32' if found.family == 'float' and found.bits == 32 else found.family %}
  {% if column.get('keep_blanks') and kind == 'text' %}
    {% set empty = own.get('listed as null', '(«raw» is null)').replace('«raw»', preflight._as_varchar(name)) %}
    {{ return(('cast(case when not ' ~ empty ~ ' then ' ~ preflight._as_varchar(name) ~ ' end as ' ~ forms.type ~ ')', empty)) }}
  {% endif %}
  {% if 'narrow ' ~ kind in forms and preflight._holds_all_of(wanted, found) %}
    {% set kind = 'narrow ' ~ kind %}
  {% endif %}
  {% if column.get('truncate') and kind in ('text', 'time', 'timestamp', 'timestamptz') %}
    {% set written = preflight._as_varchar(name) if kind == 'text' else preflight._by_kind(templates['as text'])[kind].replace('«raw»', name) %}
    {% set value = forms['text' if kind == 'text' else 'plain'].replace('«raw»', own.truncated.replace('«raw»', written)) %}
  {% elif column.get('epoch') and found.family in ('integer', 'numeric', 'float') %}
    {% set value = forms.text.replace('«raw»', preflight._by_kind(templates['as text'])[kind].replace('«raw»', name)) %}
  {% elif kind in forms %}
    {% set value = forms[kind].replace('«raw»', preflight._as_varchar(name) if kind == 'text' else name) %}
  {% else %}
    {% set value = forms.plain.replace('«raw»', preflight._by_kind(templates['as text'])[kind].replace('«raw»', name)) %}
  {% endif %}
  {{ return(('cast(' ~ value ~ ' as ' ~ forms.type ~ ')', preflight._emptiness(name, source, templates))) }}
{% endmacro %}

{# Like `_conversion`, for the path or the alias at `place` of a column that has one. It also returns the path's reach. #}
{% macro _conversion_at_path(source, column, place, templates, own) %}
  {% set key = ' ' ~ place ~ ' of ' ~ column.name %}
  {% if not (source and source.is_top and 'value' ~ key in own) %}
    {{ return((preflight._conversion(source, column, templates, own) | list) + ['0' if source else '1']) }}
  {% endif %}
  {% set name = preflight._quoted(source.found) %}
  {% set json, empty = preflight._conversion(source, {'type': 'json'}, templates, own) %}
  {% set json = {'json': name, 'text': own['text as json'].replace('«raw»', preflight._as_varchar(name))}.get(source.type.family, json) %}
  {% set parts = [] %}
  {% for part in ('value', 'empty', 'reach') %}
    {% do parts.append(own[part ~ key].replace('«empty»', empty).replace('«raw»', json)) %}
  {% endfor %}
  {{ return(['cast(' ~ parts[0] ~ ' as ' ~ preflight._forms(preflight._type(column.type), templates).type ~ ')'] + parts[1:]) }}
{% endmacro %}

{# The templates that give a type, by the kind of column. #}
{% macro _forms(wanted, templates) %}
  {% if wanted.family != 'numeric' %}
    {% set bits = wanted.get('bits', 64) if wanted.family in ('integer', 'float') else '' %}
    {{ return(preflight._by_kind(templates[wanted.family ~ bits])) }}
  {% endif %}
  {% set precision, scale, forms = wanted.get('precision', 38), wanted.get('scale', 9), {} %}
  {% for kind, sql in preflight._by_kind(templates['numeric(p,s)' if scale else 'numeric(p,0)']).items() %}
    {% set sized = sql.replace('«precision»', precision | string).replace('«scale»', scale | string) %}
    {% do forms.update({kind: sized.replace('«whole»', (precision - scale) | string).replace('«widest»', (38 - scale) | string)}) %}
  {% endfor %}
  {% do forms.update({'type': preflight._numeric_type(forms.type, precision, scale)}) %}
  {{ return(forms) }}
{% endmacro %}

{% macro _emptiness(name, source, templates) %}
  {% set is_text = source.type.family == 'text' %}
  {{ return(templates.empty.text.replace('«raw»', preflight._as_varchar(name)) if is_text else '(' ~ name ~ ' is null)') }}
{% endmacro %}

{% macro _by_kind(entry) %}
  {% set forms = {} %}
  {% for kinds, template in entry.items() %}
    {% for kind in kinds.split('|') %}{% do forms.update({kind: template}) %}{% endfor %}
  {% endfor %}
  {{ return(forms) }}
{% endmacro %}
