from dataclasses import replace

import pytest

from imgbuild import files
from imgbuild.errors import BadInput
from imgbuild.smoke import store
from imgbuild.smoke.report import Check


def test_nothing_is_known_at_first(cell):
    assert (store.all_reports(), store.reports("a"), store.latest("a", cell)) == ([], [], None)


def test_reports_are_added_and_never_replaced(cell, make_report):
    old = make_report()
    new = make_report(date="2026-02-01T00:00:00.000000+00:00", checks=(Check("nvcc", "failed", "gone"),))
    other = make_report(image_key="b" * 64, date="2026-03-01T00:00:00.000000+00:00")
    for report in (new, other, old, new):
        store.save(report)
    assert store.reports(old.image_key) == [old, new]
    assert store.all_reports() == [old, new, other]
    assert store.latest(old.image_key, cell) == new


def test_another_probe_or_cell_needs_a_new_test(cell, make_report):
    report = make_report()
    store.save(replace(report, probe="older"))
    assert store.latest(report.image_key, cell) is None
    store.save(report)
    assert store.latest(report.image_key, cell) == report
    assert store.latest(report.image_key, replace(cell, archs=("8.0",))) is None


def test_a_key_is_no_path(make_report):
    assert store.save(make_report(image_key="../../x")).resolve().parents[1] == files.data_dir() / "reports"


def test_a_damaged_report_is_named_and_kept(make_report):
    path = store.save(make_report())
    path.write_text("{")
    with pytest.raises(BadInput, match=f"(?s){path}: not a smoke report.*remove that file"):
        store.all_reports()
    assert path.read_text() == "{"
