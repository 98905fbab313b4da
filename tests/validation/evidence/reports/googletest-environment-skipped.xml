<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0" timestamp="2026-12-25T08:05:01.655" name="AllTests">
  <testsuite name="Gemv" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="Passes" file="parity.cc" line="2" status="run" result="completed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Gemv" />
  </testsuite>
</testsuites>
