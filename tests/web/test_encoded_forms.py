from urllib.parse import parse_qsl, urlencode

from hypothesis import given
from hypothesis import strategies as st

from dileo.web import forms

TYPED = st.lists(st.sampled_from([*"&=+% \\\né😀ax5", "%41", "%C3%A9", "%5C", "%25"])).map("".join)


@given(TYPED | st.dictionaries(st.text(), st.text()).map(urlencode))
def test_a_form_is_read_as_urllib_reads_it(form):
    if "\ufffd" not in str(expected := parse_qsl(form)):
        assert forms.fields(form.encode()) == expected
