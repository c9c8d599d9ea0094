import pytest

from nsp_el import Entity, KnowledgeBase


@pytest.fixture
def kb_of(tmp_path):
    """A KB of these entities. A bare name is its own id."""

    def make(*entities):
        kb = KnowledgeBase(tmp_path / "kb.db", create=True)
        kb.import_entities(("", Entity(one, one) if isinstance(one, str) else one) for one in entities)
        return kb

    return make
