"""The digest of what Python code means."""

from hypothesis import given, settings
from hypothesis import strategies as st

from council.jobs.inputs.syntax import parse

# Each line is one whose tree, or its dump, differs among Python 3.11, 3.12 and 3.13.
SAMPLE = """
class Law:
    def force(self, *, k=None, c): return f"{k:>{c}}" "é🪿" f"{c=}{k!r:}"
async def nothing(): return {**{}, None: ()}, [], u"a", b"", ..., lambda: 1e400
"""


def test_the_digest_is_the_same_on_every_version_of_python():
    assert parse(SAMPLE.encode()).digest == "42d89514d2b32d3bb851"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.sampled_from([0.0, 1.0, "", "1", b""]),
    lambda inner: st.lists(inner, max_size=2) | st.tuples(inner),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(VALUES.map(repr), min_size=2, max_size=8, unique=True))
def test_code_that_differs_has_another_digest(values):
    forms = ("x = {}", "x[{}:]", "x[:{}]", 'f"a{{ {} }}"', 'f"{{ {} }}a"')
    codes = [form.format(value) for form in forms for value in values]
    assert len({parse(code.encode()).digest for code in codes}) == len(codes)
