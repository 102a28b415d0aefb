import io
import shutil
import sys

import pytest

from dileo import Study
from dileo.cli import progress_bars
from dileo.model import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_stage_ends_even_if_its_work_fails():
    heard = []
    with progress.listening(lambda *step: heard.append(step)):
        assert list(progress.track("ab", "Reading")) == ["a", "b"]
        with pytest.raises(KeyError), progress.stage("Writing"):
            raise KeyError
    with progress.stage("Unheard"):
        pass
    assert heard[:3] == [("Reading", 0, 2), ("Reading", 1, 2), ("Reading", 2, 2)]
    assert heard[-2:] == [("Writing", 0, 1), ("Writing", 1, 1)]


@pytest.mark.parametrize(("wanted", "delay"), [(True, 0), (False, 0), (True, 600)])
def test_only_lasting_work_gets_a_bar_and_it_is_gone_afterwards(monkeypatch, wanted, delay):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bars, "DELAY_SECONDS", delay)
    bars = progress_bars.Bars(lambda: wanted)
    with progress.listening(bars), progress.stage("Reading [b]", 4) as advance:
        if wanted and not delay:
            bars._timer.join()
        advance(2)
        with progress.stage("Inner"):
            pass
    drawn = terminal.getvalue()
    if wanted and not delay:
        assert "Reading [b]" in drawn
        assert "50%" in drawn
        assert drawn.endswith("\x1b[2K")  # the line is erased
    else:
        assert not drawn


def test_the_work_that_grows_with_a_study_is_announced(tmp_path):
    study = Study.create(tmp_path / "study")

    def stages(work):
        heard = set()
        with progress.listening(lambda stage, *_: heard.add(stage)):
            work()
        return heard

    assert {"Validating", "Saving"} <= stages(lambda: study.codings.add([("p1", "Design")]))
    assert "Validating" in stages(study.validate)
    assert "Writing a.bib" in stages(lambda: study.export(tmp_path / "a.bib"))
    assert "Writing a.csv" in stages(lambda: study.export(tmp_path / "a.csv"))
    assert "Reversing the change" in stages(study.history.undo)
    shutil.copytree(study.folder, tmp_path / "clone")
    assert "Updating the store from the history" in stages(Study(tmp_path / "clone").papers.count)


def test_a_listener_that_is_passed_hears_each_stage_end(tmp_path):
    study, heard = Study.create(tmp_path / "study"), {}
    (sheet := tmp_path / "codes.csv").write_text("paper,class\np1,Design\np2,Record\n")

    def hear(stage, done, total):
        heard[stage] = done == total

    study.import_files(sheet, progress=hear)
    assert {"Importing", "Validating"} <= heard.keys()
    assert all(heard.values())
