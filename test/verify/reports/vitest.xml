<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="4" failures="2" errors="0" time="0.021611973">
    <testsuite name="test/a.test.js" timestamp="2026-12-29T04:56:18.243Z" hostname="host" tests="3" failures="1" errors="0" skipped="1" time="0.021611973">
        <testcase classname="test/a.test.js" name="sums &gt; adds &lt;é&gt;" time="0.013259355">
            <failure message="expected 2 to be 3 // Object.is equality" type="AssertionError">
AssertionError: expected 2 to be 3 // Object.is equality

- Expected
+ Received

- 3
+ 2

 ❯ test/a.test.js:3:40
            </failure>
        </testcase>
        <testcase classname="test/a.test.js" name="sums &gt; passes" time="0.006407659">
            <system-out>
[31mred[0m

            </system-out>
        </testcase>
        <testcase classname="test/a.test.js" name="sums &gt; skipped" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="test/b.test.js" timestamp="2026-12-29T04:56:18.256Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="test/b.test.js" name="test/b.test.js" time="0">
            <failure message="Cannot find module &apos;./gone.js&apos; imported from /deconflict/tree/test/b.test.js" type="Error">
Error: Cannot find module &apos;./gone.js&apos; imported from /deconflict/tree/test/b.test.js
 ❯ test/b.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
</testsuites>
