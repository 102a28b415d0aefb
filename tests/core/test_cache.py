from dileo import Study
from dileo.core.cache import Derived
from dileo.core.store import database
from dileo.model.records import Paper


def test_a_cache_takes_in_a_write_to_a_tenth_of_the_papers_and_starts_again_after_more(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(database, "_FEW_PAPERS", 5)
    study = Study.create(tmp_path / "study")
    study.papers.add(*(Paper(f"p{n}", f"Paper {n}") for n in range(100)))
    cache = Derived(study.workspace, lambda: "built", lambda _, papers: papers)
    assert cache.get() == "built"
    study.codings.add((f"p{n}", "Report") for n in range(10))
    assert cache.get() == {f"p{n}" for n in range(10)}
    study.codings.add((f"p{n}", "Record") for n in range(11))
    assert cache.get() == "built"
