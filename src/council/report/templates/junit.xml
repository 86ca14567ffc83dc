<?xml version="1.0" encoding="UTF-8"?>
{# Only the voting seats can fail, so that this file fails exactly when `council check` does. #}
{% set unbacked = verdict.outcome == "inconclusive" and not verdict.doubts() %}
<testsuites name="{{ verdict.solver }}: {{ verdict }}">
{% for name, seat in verdict.seats.voting().items() if seat.checks %}
{% set outcomes = seat.checks | rejectattr("id", "in", seat.accepted) | map(attribute="outcome") | list %}
<testsuite name="{{ verdict.solver }}.{{ name }}" tests="{{ seat.checks | length }}" failures="{{ outcomes.count('fail') }}" errors="{{ outcomes.count('inconclusive') }}" skipped="{{ outcomes.count('not-applicable') + seat.worthless | length }}">
  <properties><property name="outcome" value="{{ seat.outcome }}"/><property name="grade" value="{{ seat.grade }}"/></properties>
{% for check in seat.checks %}
{% set id = name ~ "/" ~ check.id %}
{% set message = "[" ~ seat.grade ~ "] " ~ check.message %}
  <testcase classname="{{ verdict.solver }}.{{ name }}" name="{{ check.id }}">
{% if check.id in seat.accepted %}
    <system-out>{{ message }} Accepted: {{ verdict.review(id).acceptance.reason }}</system-out>
{% elif check.outcome == "fail" %}
    <failure type="finding" message="{{ message }}">{{ check.message }}
{% if check.traceback %}{{ check.traceback }}
{% endif %}
{% for suspect in verdict.suspects[:1] %}Suspect: {{ suspect.file }}:{{ suspect.line }}. {{ account.evidence(verdict, suspect) }}
{{ suspect.edit or suspect.code }}
{% endfor %}
{% if check.cause %}The check looks for: {{ check.cause }}
{% endif %}
{% if check.scene %}Scene: {{ check.scene }}
{% endif %}
{% if check.replay %}Replay: {{ say.replay_command(verdict.solver, id) }}
{% endif %}
    </failure>
{% elif check.outcome == "inconclusive" %}
    <error type="inconclusive" message="{{ message }}">{{ check.scene and "Scene: " ~ check.scene }}</error>
{% elif check.outcome == "not-applicable" %}
    <skipped message="{{ message }}"/>
{% elif check.id in seat.worthless %}
    <skipped message="{{ message }} This pass is worthless: the check was not admitted."/>
{% else %}
    <system-out>{{ message }}</system-out>
{% endif %}
  </testcase>
{% endfor %}
</testsuite>
{% endfor %}
{% set probes = verdict.failed_probes() %}
{% if probes %}
<testsuite name="{{ verdict.solver }}.self-test" tests="{{ probes | length }}" failures="0" errors="0" skipped="{{ probes | length }}">
{% for probe in probes %}
  <testcase classname="{{ verdict.solver }}.self-test" name="{{ probe.id }} (failed, but does not vote)">
    <skipped message="The self-test found a fault in the adapter or the solver. {{ probe.message }}"/>
    <system-err>{{ probe.message }}{% if probe.cause %} The check looks for: {{ probe.cause }}{% endif %}</system-err>
  </testcase>
{% endfor %}
</testsuite>
{% endif %}
{% if unbacked %}
<testsuite name="{{ verdict.solver }}" tests="1" failures="0" errors="1" skipped="0">
  <testcase classname="{{ verdict.solver }}" name="roll-up"><error type="inconclusive" message="{{ verdict.claim }}"/></testcase>
</testsuite>
{% endif %}
</testsuites>
