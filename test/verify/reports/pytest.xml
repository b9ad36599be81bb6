<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="3" skipped="0" tests="5" time="0.051" timestamp="2026-12-29T04:56:18.717629+00:00" hostname="host"><testcase classname="" name="tests.test_b" time="0.000"><error message="collection failure">ImportError while importing test module '/deconflict/tree/tests/test_b.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.12/importlib/__init__.py:90: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
tests/test_b.py:1: in &lt;module&gt;
    from src.lib import gone
E   ImportError: cannot import name 'gone' from 'src.lib' (/deconflict/tree/src/lib.py)</error></testcase><testcase classname="tests.test_a.TestParse" name="test_number[1]" time="0.001" /><testcase classname="tests.test_a.TestParse" name="test_number[x]" time="0.000"><failure message="ValueError: invalid literal for int() with base 10: 'x'">self = &lt;test_a.TestParse object at 0x7f0d243173e0&gt;, text = 'x'

    @pytest.mark.parametrize("text", ["1", "x", "y"])
    def test_number(self, text):
&gt;       assert parse(text) == 1
               ^^^^^^^^^^^

tests/test_a.py:8: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

text = 'x'

    def parse(text):
&gt;       return int(text)
               ^^^^^^^^^
E       ValueError: invalid literal for int() with base 10: 'x'

src/lib.py:2: ValueError</failure></testcase><testcase classname="tests.test_a.TestParse" name="test_number[y]" time="0.001"><failure message="ValueError: invalid literal for int() with base 10: 'y'">self = &lt;test_a.TestParse object at 0x7f0d24317470&gt;, text = 'y'

    @pytest.mark.parametrize("text", ["1", "x", "y"])
    def test_number(self, text):
&gt;       assert parse(text) == 1
               ^^^^^^^^^^^

tests/test_a.py:8: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

text = 'y'

    def parse(text):
&gt;       return int(text)
               ^^^^^^^^^
E       ValueError: invalid literal for int() with base 10: 'y'

src/lib.py:2: ValueError</failure></testcase><testcase classname="tests.test_a" name="test_object" time="0.000"><failure message="assert &lt;object object at 0x7f0d25129640&gt; is None&#10; +  where &lt;object object at 0x7f0d25129640&gt; = object()">def test_object():
&gt;       assert object() is None
E       assert &lt;object object at 0x7f0d25129640&gt; is None
E        +  where &lt;object object at 0x7f0d25129640&gt; = object()

tests/test_a.py:12: AssertionError</failure></testcase></testsuite></testsuites>