import numpy as np
import pytest

from nsp_el.tasks.prototypes import learn_prototypes


def noisy_guesses(count, *, apart, seed):
    """Vectors around five labels' centres, and first scores that are right about half the time."""
    random = np.random.default_rng(seed)
    gold = random.integers(5, size=count)
    vectors = apart * random.normal(size=(5, 200))[gold] + random.normal(size=(count, 200))
    return gold, vectors.astype(np.float32), np.eye(5)[gold] + random.normal(size=(count, 5))


@pytest.mark.parametrize("seed", range(3))
def test_texts_that_look_alike_correct_each_others_guesses_and_those_of_later_texts(seed):
    gold, vectors, scores = noisy_guesses(900, apart=0.3, seed=seed)
    prototypes = learn_prototypes(vectors[:600], scores[:600], 1)
    right = (scores + prototypes.scores(vectors)).argmax(1) == gold
    assert (scores.argmax(1) == gold).mean() < 0.6
    assert min(right[:600].mean(), right[600:].mean()) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_handful_of_texts_leaves_the_guesses_nearly_as_they_were(seed):
    _, vectors, scores = noisy_guesses(510, apart=0, seed=seed)
    gains = learn_prototypes(vectors[:10], scores[:10], 1).scores(vectors[10:])
    assert ((scores[10:] + gains).argmax(1) == scores[10:].argmax(1)).mean() > 0.85
