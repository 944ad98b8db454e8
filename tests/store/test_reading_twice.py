"""Two connections are given only when they have one snapshot."""

import pytest
from sqlalchemy import func, select

from redreview.store import file_database, tables
from tests.samples import row


def labels_on(connection):
    return connection.scalar(select(func.count()).select_from(tables.labels))


def test_neither_sees_a_later_label(file_bench):
    file_bench.add(row("a"))
    with file_bench.project.database.reading_twice() as (first, second):
        file_bench.label("a", "Ana", "pass")
        assert (labels_on(first), labels_on(second)) == (0, 0)


@pytest.mark.parametrize("after", [1, 2])
def test_there_is_no_second_if_a_label_comes_between(file_bench, monkeypatch, after):
    file_bench.add(row("a"))
    calls, version = [], file_database._data_version

    def interrupted(connection):
        calls.append(version(connection))
        if len(calls) == after:
            file_bench.label("a", "Ana", "pass")
        return calls[-1]

    monkeypatch.setattr(file_database, "_data_version", interrupted)
    with file_bench.project.database.reading_twice() as (first, second):
        assert (labels_on(first), second) == (2 - after, None)
