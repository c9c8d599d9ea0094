"""Fill the store of description vectors ahead of time."""

from itertools import islice

from tqdm import tqdm

from nsp_el.errors import InputError
from nsp_el.linking.linker import Linker
from nsp_el.ranking.ranker import Ranker
from nsp_el.ranking.relatives import Relatives
from nsp_el.records.document import CandidateRecord, MentionRecord

_STEP = 64  # entities


def prepare_vectors(linker: Linker) -> int:
    """Store vectors for the KB of `linker`, as far as they fit, and return how many entities are ready."""
    ranker = linker.pipeline.ranker
    if not isinstance(ranker, Ranker):
        raise InputError("The paper preset uses no stored vectors. Use another --preset.")
    describer, entities = ranker.describer, iter(linker.kb)
    done, room = 0, describer.store.capacity(spans=2)
    with tqdm(total=len(linker.kb), desc="Reading descriptions", unit="entity", disable=None) as progress:
        while some := list(islice(entities, _STEP)):
            relatives, readings = Relatives(linker.kb), []
            names = (name for entity in some for name in (entity.name, *entity.aliases))
            matches = linker.pipeline.matches(names, linker.retriever)
            for entity in some:
                for name in (entity.name, *entity.aliases):  # as a mention of each name would find it
                    mention = MentionRecord(name, (0, len(name)))
                    mention.candidates = list(map(CandidateRecord, matches[name]))
                    describer.put_in_words(mention, relatives)
                    own = (one for one in mention.candidates if one.entity.id == entity.id)
                    readings += [reading for one in own for reading in describer.readings(one)]
            if (room := room - len(readings)) < 0:
                break
            describer.store.vectors(readings)
            done += len(some)
            progress.update(len(some))
    return done
