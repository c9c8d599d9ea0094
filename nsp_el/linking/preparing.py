"""Fill the store of description vectors ahead of time."""

from itertools import islice

import numpy as np
from tqdm import tqdm

from nsp_el.duel_types import DUEL_TYPES
from nsp_el.errors import InputError
from nsp_el.linking.linker import Linker
from nsp_el.names.term_vectors import store_term_vectors
from nsp_el.ranking.ranker import Ranker
from nsp_el.ranking.relatives import Relatives
from nsp_el.records.document import CandidateRecord, MentionRecord

_STEP = 64  # entities
# One company's or person's name is close to every other's, so their vectors would only mislead.
_PROPER = np.isin(list(DUEL_TYPES), ["Person", "Organization", "Location", "Natural&Geography", "Work"])
_MOST_PROPER = 0.4  # the probability of those types, below which an entity is a term


def prepare_vectors(linker: Linker) -> int:
    """Store vectors for the KB of `linker`, as far as they fit, and return how many entities are ready.

    A name in a column can then reach a term, such as a disease, by its meaning.
    """
    ranker = linker.pipeline.ranker
    if not isinstance(ranker, Ranker):
        raise InputError("The paper preset uses no stored vectors. Use another --preset.")
    describer, entities = ranker.describer, iter(linker.kb)
    done, room = 0, describer.store.capacity(spans=2)
    terms: list[str] = []
    with tqdm(total=len(linker.kb), desc="Reading descriptions", unit="entity", disable=None) as progress:
        while some := list(islice(entities, _STEP)):
            relatives, readings, mentions = Relatives(linker.kb), [], []
            names = (name for entity in some for name in (entity.name, *entity.aliases))
            matches = linker.pipeline.matches(names, linker.retriever)
            for entity in some:
                for name in (entity.name, *entity.aliases):  # as a mention of each name would find it
                    mention = MentionRecord(name, (0, len(name)))
                    mention.candidates = list(map(CandidateRecord, matches[name]))
                    describer.put_in_words(mention, relatives)
                    mention.candidates = [one for one in mention.candidates if one.entity.id == entity.id]
                    readings += [reading for one in mention.candidates for reading in describer.readings(one)]
                    mentions.append(mention)
            if (room := room - len(readings)) < 0:
                break
            describer.add_vectors(mentions)
            terms += [
                m.name
                for m in mentions
                if any(one.types[_PROPER].sum() < _MOST_PROPER for one in m.candidates)
            ]
            done += len(some)
            progress.update(len(some))
    store_term_vectors(linker.kb, linker.scorer, terms)
    return done
