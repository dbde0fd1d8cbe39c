from functools import cache

import pytest
import tables
from rejoinder.kb.domain import load_domain
from rejoinder.nlu.language import English


@pytest.fixture(scope="session")
def english(model, bistro, tmp_path_factory):
    """From a table's name to its language."""

    @cache
    def language(name):
        make = getattr(tables, name, None)
        return English(
            make(tmp_path_factory.mktemp(name))
            if make
            else bistro
            if name == "bistro"
            else load_domain(name),
            model,
        )

    return language
