<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="9" failures="1" disabled="1" errors="0" time="0" timestamp="2026-12-25T08:05:01.653" name="AllTests">
  <testsuite name="Gemv" tests="5" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2026-12-25T08:05:01.653">
    <testcase name="Passes" file="parity.cc" line="2" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Gemv" />
    <testcase name="Fails" file="parity.cc" line="3" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Gemv">
      <failure message="parity.cc:3&#x0A;Expected equality of these values:&#x0A;  1&#x0A;  2" type=""><![CDATA[parity.cc:3
Expected equality of these values:
  1
  2]]></failure>
    </testcase>
    <testcase name="Skips" file="parity.cc" line="4" status="run" result="skipped" time="0" timestamp="2026-12-25T08:05:01.653" classname="Gemv">
      <skipped message="parity.cc:4&#x0A;no device"><![CDATA[parity.cc:4
no device]]></skipped>
    </testcase>
    <testcase name="DISABLED_Off" file="parity.cc" line="5" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Gemv" />
    <testcase name="Silent" file="parity.cc" line="6" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Gemv" />
  </testsuite>
  <testsuite name="Typed/0" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-25T08:05:01.653">
    <testcase name="Equal" type_param="float" file="parity.cc" line="13" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Typed/0" />
  </testsuite>
  <testsuite name="Device" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-25T08:05:01.653">
    <testcase name="Runs" file="parity.cc" line="15" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Device" />
  </testsuite>
  <testsuite name="Small/Rows" tests="2" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-25T08:05:01.653">
    <testcase name="Equal/0" value_param="1" file="parity.cc" line="8" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Small/Rows" />
    <testcase name="Equal/1" value_param="2" file="parity.cc" line="8" status="run" result="completed" time="0" timestamp="2026-12-25T08:05:01.653" classname="Small/Rows" />
  </testsuite>
</testsuites>
