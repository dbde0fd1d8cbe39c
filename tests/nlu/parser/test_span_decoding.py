from helpers import make_domain
from rejoinder.nlu.models.labels import Role
from rejoinder.nlu.ontology.lexicon import Lexicon
from rejoinder.nlu.parser.span_decoding import overlooked


def test_a_day_after_an_overlooked_value_is_taken_up_with_it(tmp_path):
    table = "subject,date\nChemistry,2090-01-01\nGeology,2090-01-02\n"
    lexicon = Lexicon(make_domain(tmp_path, table, {"subject": {}, "date": {"type": "date"}}))
    assert overlooked(lexicon.scan("geology tomorrow"), [], lexicon) == {(0, 1): Role.IS, (1, 2): Role.IS}
    assert overlooked(lexicon.scan("see you tomorrow"), [], lexicon) == {}
