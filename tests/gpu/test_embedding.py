"""torch's way of embedding, on the CPU and on CUDA where there is one.

`make gpu` runs this file with no conftest.py, on a machine where knownfail is not installed.
"""

import sys

import numpy as np
import pytest

from indexer.devices import bulk_encoder, find_gpu
from indexer.indexing import update_index
from kb.embedding import download_model, model_files, query_encoder
from kb.model.scope import Scope
from kb.report_reader import read_report
from kb.sources.query import Query
from kb.sources.threads.finder import ThreadFinder
from kb.store.model import Thread
from kb.store.store import Store

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not model_files.torch_is_installed(), reason="needs the gpu extra"),
]

TEXTS = ["CUDA out of memory", "", "Größe 显存 \ud83d", "the loss is nan " * 200, "why"]


@pytest.fixture(scope="module", params=["cpu", "cuda"], ids="on_{}".format)
def device(request):
    if request.param == "cuda" and find_gpu() != "cuda":
        pytest.skip("needs CUDA")
    return request.param


@pytest.fixture(scope="module")
def encoder(device):
    return bulk_encoder(device, "torch")


def test_its_vectors_can_be_searched_with_a_querys(device, encoder):
    vectors, query = encoder.encode(TEXTS), query_encoder()
    assert encoder.runs_on.startswith(device) and encoder.model == query.model
    assert vectors.dtype == np.float32 and encoder.encode([]).shape == (0, vectors.shape[1])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert (vectors * query.encode(TEXTS)).sum(axis=1).min() > 0.999


def test_texts_keep_their_order_over_several_batches(device, encoder):
    count = 2500 if device == "cuda" else 80
    texts = [TEXTS[number % len(TEXTS)][:100] for number in range(count)]
    nearest = (encoder.encode(texts) @ encoder.encode(texts[: len(TEXTS)]).T).argmax(axis=1)
    assert list(nearest) == [number % len(TEXTS) for number in range(count)]


def test_a_thread_indexed_there_is_found_by_its_meaning(encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("KB_HOME", str(tmp_path))
    titles = ["Tokenizer drops accents", "Training hangs forever on the second epoch", "Wrong image colours"]
    with Store() as store, store.transaction():
        store.save_repository("acme/app", private=False)
        for number, title in enumerate(titles, 1):
            store.save_thread(
                Thread("acme/app", number, f"https://github.com/acme/app/issues/{number}", title)
            )
    assert update_index(encoder=encoder).embedded == len(titles)
    query = Query(read_report("incorrect picture colors"), query_encoder)
    assert ThreadFinder().related(query, Scope(), None, True)[0].number == 3


@pytest.mark.skipif(sys.platform == "darwin", reason="would load torch beside FAISS")
def test_batches_halve_when_the_memory_really_runs_out(device):
    if device == "cpu":
        pytest.skip("only a GPU's memory can be limited")
    import torch

    from kb.embedding.torch_encoder import TorchEncoder

    encoder = TorchEncoder(download_model(with_torch_weights=True), device)
    texts, first_size = [TEXTS[3]] * encoder.batch_size, encoder.batch_size
    expected = encoder.encode(texts[:1])
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + (256 << 20)
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(0).total_memory)
    try:
        vectors = encoder.encode(texts)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert encoder.batch_size < first_size and (vectors @ expected[0]).min() > 0.999
