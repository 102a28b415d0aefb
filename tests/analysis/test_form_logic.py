"""What follows from the way in which a form asks is neither an association nor a gap."""

import csv
import random
import shutil

from dileo import Study

METHODS = ["survey", "interviews", "logs"]
DESIGNS = {"cohort": "observational", "case study": "observational", "trial": "experimental"}


def findings(sheet):
    study = Study.from_sheet(sheet, sheet.with_name("study"))[0]
    return study.runs.mine(), study.insights.surprising_gaps()


def test_a_random_form_has_no_finding(tmp_path):
    chance = random.Random(1)
    with open(tmp_path / "form.csv", "w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "First", "Second", "Design", "Kind", "Instrument", "Validated"])
        for n in range(150):
            design = chance.choice([*DESIGNS])
            instrument = chance.choice(["questionnaire", "sensor", "diary"])
            validated = chance.choice(["yes", "no"]) if instrument == "questionnaire" else ""
            methods = chance.sample(METHODS, 2)
            rows.writerow([f"p{n}", *methods, design, DESIGNS[design], instrument, validated])
    run, gaps = findings(tmp_path / "form.csv")
    assert (run.structure, gaps) == ("none", [])
    assert {note.kind for note in run.notes} == {"ranked", "restated"}


def test_a_real_form_keeps_only_what_its_questions_do_not_imply(data, tmp_path):
    shutil.copyfile(data / "sheets/multiple_imputation.xlsx", tmp_path / "form.xlsx")
    run, gaps = findings(tmp_path / "form.xlsx")
    assert ([(each.both, each.answered) for each in run.associations], gaps) == ([(47, 122)], [])
