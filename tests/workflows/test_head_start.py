"""A file that is hashed while the program loads is hashed once, and as it would be later."""

import gzip
import hashlib
import random

import pytest

from redreview.domain.errors import Refusal
from redreview.formats.files import source_file
from redreview.formats.files.source_file import SourceFile
from redreview.workflows.imports.head_start import head_start


@pytest.fixture
def scans(monkeypatch):
    paths, scanned = [], SourceFile._scanned
    monkeypatch.setattr(SourceFile, "_scanned", lambda self: paths.append(self.path) or scanned(self))
    return paths


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_the_hash_is_of_the_whole_content_wherever_its_chunks_end(tmp_path, monkeypatch, scans, packed):
    chance, path = random.Random(0), tmp_path / "a"
    monkeypatch.setattr(source_file, "_CHUNK", 50)
    for size in range(0, 200, 5):
        path.write_bytes(packed(content := bytes(chance.choices(b"a b\n", k=size))))
        with head_start(path, tmp_path / "p.redreview"):
            assert SourceFile(path).sha256() == hashlib.sha256(content).hexdigest()
    assert len(scans) == 40


def test_a_hash_that_nobody_took_is_not_kept_for_a_later_import(tmp_path):
    (path := tmp_path / "a").write_text("before")
    with head_start(path, tmp_path / "p.redreview"):
        pass
    path.write_text("after")
    assert SourceFile(path).sha256() == hashlib.sha256(b"after").hexdigest()


def test_whoever_reads_the_file_gets_the_refusal(tmp_path):
    with head_start(path := tmp_path / "gone", tmp_path / "p.redreview"), pytest.raises(Refusal, match="No such file"):
        SourceFile(path).sha256()


def test_the_project_is_not_opened_under_another_name(tmp_path, scans):
    (project := tmp_path / "p.redreview").touch()
    (link := tmp_path / "a.jsonl").symlink_to(project)
    with head_start(link, project):
        pass
    assert scans == []
