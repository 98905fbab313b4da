<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="14"
	failures="0"
	disabled="0"
	skipped="1"
	hostname=""
	time="1"
	timestamp="2026-12-27T11:39:10"
	>
	<testcase name="passes" classname="passes" time="0.00615056" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Gemv.*
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Gemv
[ RUN      ] Gemv.Passes
[       OK ] Gemv.Passes (0 ms)
[----------] 1 test from Gemv (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="all_skipped" classname="all_skipped" time="0.00368483" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Card.*
[==========] Running 2 tests from 1 test suite.
[----------] Global test environment set-up.
[----------] 2 tests from Card
[ RUN      ] Card.Rows
parity.cc:3: Skipped
no card

[  SKIPPED ] Card.Rows (0 ms)
[ RUN      ] Card.Batched
parity.cc:4: Skipped
no card

[  SKIPPED ] Card.Batched (0 ms)
[----------] 2 tests from Card (0 ms total)

[----------] Global test environment tear-down
[==========] 2 tests from 1 test suite ran. (0 ms total)
[  PASSED  ] 0 tests.
[  SKIPPED ] 2 tests, listed below:
[  SKIPPED ] Card.Rows
[  SKIPPED ] Card.Batched
</system-out>
	</testcase>
	<testcase name="some_skipped" classname="some_skipped" time="0.0038373" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Card.Rows:Gemv.*
[==========] Running 2 tests from 2 test suites.
[----------] Global test environment set-up.
[----------] 1 test from Gemv
[ RUN      ] Gemv.Passes
[       OK ] Gemv.Passes (0 ms)
[----------] 1 test from Gemv (0 ms total)

[----------] 1 test from Card
[ RUN      ] Card.Rows
parity.cc:3: Skipped
no card

[  SKIPPED ] Card.Rows (0 ms)
[----------] 1 test from Card (0 ms total)

[----------] Global test environment tear-down
[==========] 2 tests from 2 test suites ran. (0 ms total)
[  PASSED  ] 1 test.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Card.Rows
</system-out>
	</testcase>
	<testcase name="none_matched" classname="none_matched" time="0.00358622" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Gone.*
[==========] Running 0 tests from 0 test suites.
[==========] 0 tests from 0 test suites ran. (0 ms total)
[  PASSED  ] 0 tests.
WARNING: filter "Gone.*" did not match any test; no tests were run
</system-out>
	</testcase>
	<testcase name="disabled" classname="disabled" time="0.00363701" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Off.*:Gemv.*
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Gemv
[ RUN      ] Gemv.Passes
[       OK ] Gemv.Passes (0 ms)
[----------] 1 test from Gemv (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.

  YOU HAVE 1 DISABLED TEST

</system-out>
	</testcase>
	<testcase name="brief" classname="brief" time="0.00371163" status="run">
		<system-out>Running main() from gtest_main.cc
parity.cc:3: Skipped
no card

parity.cc:4: Skipped
no card

[==========] 2 tests from 1 test suite ran. (0 ms total)
[  PASSED  ] 0 tests.
[  SKIPPED ] 2 tests.
</system-out>
	</testcase>
	<testcase name="coloured" classname="coloured" time="0.00373801" status="run">
		<system-out>Running main() from gtest_main.cc
[NON-XML-CHAR-0x1B][0;33mNote: Google Test filter = Card.*
[NON-XML-CHAR-0x1B][m[NON-XML-CHAR-0x1B][0;32m[==========] [NON-XML-CHAR-0x1B][mRunning 2 tests from 1 test suite.
[NON-XML-CHAR-0x1B][0;32m[----------] [NON-XML-CHAR-0x1B][mGlobal test environment set-up.
[NON-XML-CHAR-0x1B][0;32m[----------] [NON-XML-CHAR-0x1B][m2 tests from Card
[NON-XML-CHAR-0x1B][0;32m[ RUN      ] [NON-XML-CHAR-0x1B][mCard.Rows
parity.cc:3: Skipped
no card

[NON-XML-CHAR-0x1B][0;32m[  SKIPPED ] [NON-XML-CHAR-0x1B][mCard.Rows (0 ms)
[NON-XML-CHAR-0x1B][0;32m[ RUN      ] [NON-XML-CHAR-0x1B][mCard.Batched
parity.cc:4: Skipped
no card

[NON-XML-CHAR-0x1B][0;32m[  SKIPPED ] [NON-XML-CHAR-0x1B][mCard.Batched (0 ms)
[NON-XML-CHAR-0x1B][0;32m[----------] [NON-XML-CHAR-0x1B][m2 tests from Card (0 ms total)

[NON-XML-CHAR-0x1B][0;32m[----------] [NON-XML-CHAR-0x1B][mGlobal test environment tear-down
[NON-XML-CHAR-0x1B][0;32m[==========] [NON-XML-CHAR-0x1B][m2 tests from 1 test suite ran. (0 ms total)
[NON-XML-CHAR-0x1B][0;32m[  PASSED  ] [NON-XML-CHAR-0x1B][m0 tests.
[NON-XML-CHAR-0x1B][0;32m[  SKIPPED ] [NON-XML-CHAR-0x1B][m2 tests, listed below:
[NON-XML-CHAR-0x1B][0;32m[  SKIPPED ] [NON-XML-CHAR-0x1B][mCard.Rows
[NON-XML-CHAR-0x1B][0;32m[  SKIPPED ] [NON-XML-CHAR-0x1B][mCard.Batched
</system-out>
	</testcase>
	<testcase name="cut_short" classname="cut_short" time="0.00436742" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Sizes*
[==========] Running 40 tests from 1 test suite.
[----------] Global test environment set-up.
[----------] 40 tests from Sizes/Many
[ RUN      ] Sizes/Many.Rows/0
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/0 (0 ms)
[ RUN      ] Sizes/Many.Rows/1
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/1 (0 ms)
[ RUN      ] Sizes/Many.Rows/2
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/2 (0 ms)
[ RUN      ] Sizes/Many.Rows/3
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/3 (0 ms)
[ RUN      ] Sizes/Many.Rows/4
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/4 (0 ms)
[ RUN      ] Sizes/Many.Rows/5
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/5 (0 ms)
[ RUN      ] Sizes/Many.Rows/6
parity.cc:8: Skipped
no card

[  SKIPPED ] Sizes/Many.Rows/6 (0 ms)
[ RUN      ] Sizes/Many.Rows/7
pa...
[This part of the test output was removed since it exceeds the threshold of 1024 bytes.]
</system-out>
	</testcase>
	<testcase name="environment" classname="environment" time="0.00469324" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Gemv.*
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
parity.cc:10: Skipped
no card

no card

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="swallowed" classname="swallowed" time="0.00496371" status="run">
		<system-out>Running main() from gtest_main.cc
Note: Google Test filter = Bad.*
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Bad
[ RUN      ] Bad.Differs
parity.cc:6: Failure
Expected equality of these values:
  1
  2

[  FAILED  ] Bad.Differs (0 ms)
[----------] 1 test from Bad (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 0 tests.
[  FAILED  ] 1 test, listed below:
[  FAILED  ] Bad.Differs

 1 FAILED TEST
</system-out>
	</testcase>
	<testcase name="skip_code" classname="skip_code" time="0.00173782" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="wrapped_pytest" classname="wrapped_pytest" time="1.35565" status="run">
		<system-out>============================= test session starts ==============================
platform linux -- Python 3.11.7, pytest-9.2.0, pluggy-1.7.0
rootdir: /src
collected 1 item

../py/test_s.py s                                                        [100%]

============================== 1 skipped in 0.04s ==============================
</system-out>
	</testcase>
	<testcase name="wrapped_unittest" classname="wrapped_unittest" time="0.137402" status="run">
		<system-out>s
----------------------------------------------------------------------
Ran 1 test in 0.000s

OK (skipped=1)
</system-out>
	</testcase>
	<testcase name="retry" classname="retry" time="0.00802154" status="run">
		<system-out></system-out>
	</testcase>
</testsuite>
