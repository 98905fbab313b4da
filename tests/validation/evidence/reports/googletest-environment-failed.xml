<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0" timestamp="2026-12-25T08:05:01.657" name="AllTests">
  <testsuite name="Gemv" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Passes" file="parity.cc" line="2" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="Gemv">
      <skipped message="parity.cc:2&#x0A;"><![CDATA[parity.cc:2
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="NonTestSuiteFailure" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">    <testcase name="" status="run" result="completed" classname="" time="0" timestamp="1970-01-01T00:00:00.000">
      <failure message="parity.cc:16&#x0A;Failed&#x0A;bad" type=""><![CDATA[parity.cc:16
Failed
bad]]></failure>
    </testcase>
  </testsuite>
</testsuites>
