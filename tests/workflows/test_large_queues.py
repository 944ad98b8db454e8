"""A large queue is made in many short transactions, and must come out as a small one does."""

import pytest

from redreview.domain.assignment import Plan
from redreview.domain.errors import Cancelled
from redreview.domain.queues import Scope
from redreview.workflows import assigning, browsing, labelling, queue_turns
from redreview.workflows.audit import drawing
from redreview.workflows.importing import import_files
from redreview.workflows.progress import Progress
from redreview.workflows.project import open_project

PLAN = Plan(("Ana", "Ben", "Cy"), labels_per_case=2)


class Meanwhile(Progress):
    """Does something when the cases have their places, and are yet to be dealt."""

    def __init__(self, act):
        super().__init__()
        self.act = act

    def report(self, done, total):
        if done == 1:
            self.act(self)
        super().report(done, total)


@pytest.fixture
def project(bench, tmp_path):
    (file := tmp_path / "cases.csv").write_text("response\n" + "".join(f"text {n}\n" for n in range(9)))
    import_files(bench.project, [file])
    label(bench.project, 1)
    return bench.project


def label(project, pk):
    labelling.save_label(project, labelling.Sitting("Ana"), pk, {"verdict": "pass"})


def truths(project):
    return list(browsing.list_cases(project, Scope(filter="truth:any")).pks)


def shares(project, queue):
    return [list(browsing.list_cases(project, Scope(queue, labeler=name)).pks) for name in PLAN.labelers]


def test_labels_are_saved_while_it_is_made_and_it_shows_only_when_whole(project, monkeypatch):
    def act(_):
        label(project, 2)
        seen = browsing.overview(project)
        assert (seen.queues, [who.name for who in seen.labelers], truths(project)) == ([], ["Ana"], [1, 2])
        assert browsing.open_case(project, Scope(), 2).record.assignments == ()

    with monkeypatch.context() as patch:
        patch.setattr(queue_turns, "_AT_ONCE", 0)
        large = assigning.create_queue(project, "Large", PLAN, Meanwhile(act))
    assert (browsing.overview(project).queues, truths(project)) == ([large], [])
    assert shares(project, large) == shares(project, assigning.create_queue(project, "Small", PLAN))


def test_cancelling_leaves_nothing_of_it(bench, project, monkeypatch):
    monkeypatch.setattr(queue_turns, "_AT_ONCE", 0)
    before = bench.dump()
    with pytest.raises(Cancelled):
        assigning.create_queue(project, "Large", PLAN, Meanwhile(Progress.cancel))
    assert bench.dump() == before


def test_a_large_audit_lets_labels_through_and_is_whole_or_absent(bench, project, monkeypatch):
    def act(_):
        label(project, 2)
        with open_project(project.path) as other:
            assert (browsing.overview(other).queues, truths(other)) == ([], [1, 2])

    def drawn(name, progress=None):
        queue = drawing.draw_audit(project, name, progress=progress)[0]
        return list(browsing.list_cases(project, Scope(queue)).pks)

    with monkeypatch.context() as patch:
        patch.setattr(queue_turns, "_AT_ONCE", 0)
        patch.setattr(drawing, "_PLACED", 1)
        before = bench.dump()
        with pytest.raises(Cancelled):
            drawn("Large", Meanwhile(Progress.cancel))
        assert bench.dump() == before
        large = drawn("Large", Meanwhile(act))
    assert (len(large), large) == (9, drawn("Small"))
