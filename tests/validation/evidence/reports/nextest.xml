<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="6" failures="2" errors="0" uuid="89eaaa2d-28ba-43c5-922a-de61559890e8" timestamp="2026-12-25T08:05:25.962+00:00" time="0.029">
    <testsuite name="gemv" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="tests::unit" classname="gemv" timestamp="2026-12-25T08:05:25.962+00:00" time="0.005">
        </testcase>
    </testsuite>
    <testsuite name="gemv::parity" tests="5" disabled="0" errors="0" failures="2">
        <testcase name="batched::silent" classname="gemv::parity" timestamp="2026-12-25T08:05:25.967+00:00" time="0.005">
        </testcase>
        <testcase name="aborts" classname="gemv::parity" timestamp="2026-12-25T08:05:25.962+00:00" time="0.006">
            <failure message="process aborted with signal 6 (SIGABRT)" type="test abort">process aborted with signal 6 (SIGABRT)</failure>
            <rerunFailure timestamp="2026-12-25T08:05:25.970+00:00" time="0.006" message="process aborted with signal 6 (SIGABRT)" type="test abort">process aborted with signal 6 (SIGABRT)
                <system-out>
running 1 test
</system-out>
                <system-err></system-err>
            </rerunFailure>
            <system-out>
running 1 test
</system-out>
            <system-err></system-err>
        </testcase>
        <testcase name="fails" classname="gemv::parity" timestamp="2026-12-25T08:05:25.972+00:00" time="0.005">
            <failure message="thread &apos;fails&apos; (17236) panicked at tests/parity.rs:2:22" type="test failure with exit code 101">thread &apos;fails&apos; (17236) panicked at tests/parity.rs:2:22:
assertion `left == right` failed
  left: 1
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <rerunFailure timestamp="2026-12-25T08:05:25.979+00:00" time="0.005" message="thread &apos;fails&apos; (17239) panicked at tests/parity.rs:2:22" type="test failure with exit code 101">thread &apos;fails&apos; (17239) panicked at tests/parity.rs:2:22:
assertion `left == right` failed
  left: 1
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test fails ... FAILED

failures:

failures:
    fails

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;fails&apos; (17239) panicked at tests/parity.rs:2:22:
assertion `left == right` failed
  left: 1
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test fails ... FAILED

failures:

failures:
    fails

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;fails&apos; (17236) panicked at tests/parity.rs:2:22:
assertion `left == right` failed
  left: 1
 right: 2
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="passes" classname="gemv::parity" timestamp="2026-12-25T08:05:25.984+00:00" time="0.005">
        </testcase>
        <testcase name="flaky" classname="gemv::parity" timestamp="2026-12-25T08:05:25.984+00:00" time="0.007">
            <flakyFailure timestamp="2026-12-25T08:05:25.977+00:00" time="0.007" message="thread &apos;flaky&apos; (17238) panicked at tests/parity.rs:4:111" type="test failure with exit code 101">thread &apos;flaky&apos; (17238) panicked at tests/parity.rs:4:111:
assertion failed: !first
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 5 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;flaky&apos; (17238) panicked at tests/parity.rs:4:111:
assertion failed: !first
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
