<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="valpack">
{%- for batch, rows in batches %}
  <testsuite name="{{ batch.package }}.{{ batch.type }}" tests="{{ rows|length }}" failures="{{ batch.fail }}" errors="{{ batch.harness }}" skipped="{{ batch.skip }}" time="{{ batch.elapsed }}">
  {%- for row in rows %}
    <testcase classname="{{ row.package }}.{{ row.type }}" name="{{ row.unit|plain }}" time="{{ row.elapsed }}">
    {%- if row.status == "fail" -%}
      <failure type="{{ row.reason }}" message="{{ row.message|plain }}">{{ row.message|plain }}</failure>
    {%- elif row.status == "harness" -%}
      <error type="{{ row.reason }}" message="Not judged: {{ row.message|plain }}"/>
    {%- elif row.status == "skip" -%}
      <skipped message="{{ row.message|plain }}"/>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

