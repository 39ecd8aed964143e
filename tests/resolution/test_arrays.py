import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

from spacy_cdcr.resolution.columns import Bags
from spacy_cdcr.resolution.linkage import AverageLinkage
from spacy_cdcr.resolution.merging import average_linkage
from spacy_cdcr.resolution.neighbours import EXACT_UP_TO, nearest
from spacy_cdcr.resolution.pairs import distinct_pairs
from spacy_cdcr.resolution.protocols import ScoredPairs


def same_partition(one, other):
    return len(set(zip(one, other))) == len(set(one)) == len(set(other))


@given(st.integers(0, 10_000), st.integers(2, 30), st.floats(0.2, 0.8))
def test_sparse_linkage_equals_scipys(seed, count, threshold):
    random = np.random.default_rng(seed)
    pairs = np.stack(np.triu_indices(count, 1), axis=1)
    chances = random.random(len(pairs)) * (random.random(len(pairs)) < 0.7)
    found = average_linkage(np.ones(count), pairs[chances > 0], chances[chances > 0], threshold)
    expected = hierarchy.fcluster(hierarchy.average(1 - chances), 1 - threshold, "distance")
    assert same_partition(found, expected)


@pytest.mark.parametrize("cliques", [False, True])
def test_large_events_come_out_whole_from_few_pairs(cliques):
    random = np.random.default_rng(0)
    gold = np.repeat([0, 1, 2], [2000, 300, 1])

    def perfect(pairs):
        return np.where(np.equal(*gold[pairs.T]), 0.9, 0.02).astype(np.float32)

    def candidates(table, among):
        rows = np.repeat(np.arange(len(among)), 30)
        if cliques and len(among) == len(gold):
            others = rows // 25 * 25 + random.integers(0, 25, len(rows))
        else:
            others = rows + random.integers(-150, 150, len(rows))
        return distinct_pairs(among[rows], among[others % len(among)])

    pairs = candidates(None, np.arange(len(gold)))
    labels, scored = AverageLinkage()(
        ScoredPairs(gold, pairs, perfect(pairs), perfect), candidates, 0.5
    )
    assert same_partition(labels, gold)
    assert len(scored.pairs) < 150 * len(gold)


def test_the_index_finds_most_exact_neighbours():
    random, count = np.random.default_rng(0), EXACT_UP_TO["cpu"] + 1
    stories = random.normal(size=(200, 32))[random.integers(0, 200, count)]
    points = torch.tensor(stories + random.normal(size=stories.shape) / 2).float()
    points /= points.norm(dim=1, keepdim=True)
    found = nearest(lambda rows: points[rows], count, 10)[::50]
    exact = (points[::50] @ points.T).topk(11).indices.numpy()
    assert np.mean([np.isin(*rows) for rows in zip(exact, found)]) > 0.9


@given(st.lists(st.lists(st.integers(1, 9), max_size=8), min_size=2, max_size=5))
def test_bag_cosines_equal_dense_ones(documents):
    rows = np.array([row for row, terms in enumerate(documents) for _ in terms], int)
    terms = np.array([term for terms in documents for term in terms], int)
    bags = Bags.collect(rows, terms, lambda t, n: t * n, (len(documents), 9), torch.device("cpu"))
    dense = torch.tensor([[float(t * d.count(t)) for t in range(10)] for d in documents])
    dense /= dense.norm(dim=1, keepdim=True)
    left, right = torch.triu_indices(len(documents), len(documents))
    expected = (dense[left] * dense[right]).sum(dim=1)
    assert torch.allclose(bags.cosine(left, right), expected, atol=1e-5, equal_nan=True)


def test_features_ignore_the_order_within_a_pair(resolver, make_docs):
    scored = resolver.score_pairs(make_docs()).scored
    one, other = (
        resolver.system.features(scored.table, p)
        for p in (scored.pairs, scored.pairs[:, ::-1].copy())
    )
    assert torch.allclose(one, other, atol=1e-5, equal_nan=True)
