import ctranslate2
import pytest

from fairverse.errors import FairverseError
from fairverse_models import devices
from fairverse_models.runtime import options


@pytest.fixture
def card_without_cublas(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(devices, "_CUBLAS", ("libnot-there.so.12",))
    monkeypatch.delenv("FAIRVERSE_DEVICE", raising=False)
    devices._ctranslate2_problem.cache_clear()
    yield
    devices._ctranslate2_problem.cache_clear()


def test_a_gpu_that_cannot_be_used_is_explained_once_and_the_cpu_runs(card_without_cublas, caplog):
    assert [options()["device"] for _ in range(2)] == ["cpu", "cpu"]
    assert caplog.text.count("using the CPU, because CTranslate2 needs cuBLAS 12") == 1


@pytest.mark.parametrize(("name", "cause"), [("CUDA", "needs cuBLAS 12"), ("gpu", "auto, cpu or")])
def test_a_device_that_is_named_must_work(card_without_cublas, monkeypatch, name, cause):
    monkeypatch.setenv("FAIRVERSE_DEVICE", name)
    with pytest.raises(FairverseError, match=cause):
        options()
