"""The stored format. Every change here needs a migration and a new `FORMAT`."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Float,
    ForeignKey,
    FromClause,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    select,
)

FORMAT = "0002"
MOST_CASES = 100_000_000  # No case's pk is higher, since lists and searches take a byte for each.

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


# `pk` numbers a row within one database; `id` names it in every database.
def _pk() -> Column[int]:
    return Column("pk", Integer, primary_key=True)


def _id() -> Column[str]:
    return Column("id", Text, nullable=False, unique=True)


def _required(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def _link(name: str, table: str, *, nullable: bool = False, **options: Any) -> Column[int]:
    return Column(f"{name}_pk", Integer, ForeignKey(f"{table}.pk"), nullable=nullable, **options)


def _owner(name: str, table: str, **options: Any) -> Column[int]:
    """A link whose row goes when the one that it names does."""
    return Column(f"{name}_pk", Integer, ForeignKey(f"{table}.pk", ondelete="CASCADE"), nullable=False, **options)


def _outlook() -> list[Column[Any]]:
    return [
        _required("votes"),
        Column("decision", Boolean),
        _required("tier"),
        _flag("flagged"),
        _flag("judges_split"),
        Column("panel_verdict", Text),
    ]


def _answer_row() -> list[Column[Any]]:
    return [
        _pk(),
        _id(),
        _link("case", "cases", index=True),
        _link("labeler", "labelers"),
        _link("import", "imports", nullable=True),
        _required("answers", JSON),
        _required("created_at"),
        _required("rubric"),
        _required("origin"),
        _required("replaces", JSON),
        Column("restores", Text),
        Column("seconds", Float),
        Column("queue", Text),
        Column("stratum", Text),
        _flag("blind"),
        Column("saw_judgments", Boolean),
        Column("imported", JSON(none_as_null=True)),
    ]


# What came from files. A row is hidden until its import is published.
imports = Table("imports", metadata, _pk(), _required("started_at"), _flag("published"))
datasets = Table(
    "datasets",
    metadata,
    _pk(),
    _id(),
    _link("import", "imports"),
    _required("name"),
    _required("format"),
    _required("source_name"),
    _required("source_hash"),
    _required("imported_at"),
    Column("account", JSON(none_as_null=True)),
)
cases = Table(
    "cases",
    metadata,
    _pk(),
    _id(),
    _link("import", "imports", index=True),
    Column("purged_at", Text),
    _required("content", JSON),
)
aliases = Table(
    "aliases",
    metadata,
    _required("alias", primary_key=True),
    _link("case", "cases", primary_key=True, index=True),
    _flag("is_key"),  # It names one case for certain, as a source id need not.
)
sources = Table(
    "sources",
    metadata,
    _pk(),
    _link("case", "cases"),
    _link("dataset", "datasets", index=True),
    _link("import", "imports"),
    _required("row", Integer),
    *_outlook(),
    _required("record", JSON),
    Column("elided", JSON(none_as_null=True)),  # Where the record had texts that the case holds: see `eliding`.
    UniqueConstraint("case_pk", "dataset_pk"),
)
judgments = Table(
    "judgments",
    metadata,
    _pk(),
    _link("case", "cases", index=True),
    _link("dataset", "datasets"),
    _link("import", "imports"),
    _required("judge"),
    _required("version"),
    _required("role"),
    _required("criterion"),
    Column("verdict", Text),
    Column("score", Float),
    Column("confidence", Float),
    Column("failure_type", Text),
    _required("rationale", JSON),  # JSON, because only escapes keep NUL and lone surrogates.
    _required("raw", JSON),
)
# Battles and games repeat legitimately, so their key is the source's id, else the file's hash and the row.
contests = Table(
    "contests",
    metadata,
    _pk(),
    _id(),
    _link("dataset", "datasets", index=True),
    _link("import", "imports"),
    _required("kind"),
    _required("record", JSON),
    _required("key", index=True),  # The same in each dataset that has the contest.
    _link("case", "cases", nullable=True, index=True),
    _link("other_case", "cases", nullable=True, index=True),
    Column("source", JSON(none_as_null=True)),  # The row as the file had it, less the text that its cases hold.
)

# What people did. Labels, adjudications and votes are append-only.
settings = Table("settings", metadata, _required("key", primary_key=True), _required("value", JSON))
rubrics = Table("rubrics", metadata, _pk(), _id(), _required("definition", JSON))
queues = Table("queues", metadata, _pk(), _id(), _required("name"), _required("definition", JSON))
labelers = Table(
    "labelers",
    metadata,
    _pk(),
    _id(),
    _link("import", "imports", nullable=True),
    _required("name"),
    _required("folded_name", index=True),
    _required("kind"),
    Column("place", JSON),
    Column("care", JSON(none_as_null=True)),
)
labels = Table("labels", metadata, *_answer_row())
adjudications = Table(
    "adjudications",
    metadata,
    *_answer_row(),
    _required("reason", JSON),
    _required("saw_labels", JSON),
    Column("adopts", Text),
    Column("tag", Text),
)
votes = Table(
    "votes",
    metadata,
    _pk(),
    _id(),
    _link("labeler", "labelers", index=True),
    _link("import", "imports", nullable=True),
    _link("left_case", "cases", index=True),
    _link("right_case", "cases", index=True),
    _required("left_model"),
    _required("right_model"),
    Column("choice", Text),  # Null takes a vote back.
    _required("style", JSON),
    _required("created_at"),
    _required("replaces", JSON),
    Column("seconds", Float),
    _flag("blind"),
)
marks = Table(
    "marks",
    metadata,
    _link("labeler", "labelers", primary_key=True),
    _link("case", "cases", primary_key=True, index=True),
    _flag("bookmarked"),
    _flag("skipped"),
    _flag("saw_judgments"),
    Column("draft", JSON),
)

# Purges. A tombstone is kept by case id, so that it outlasts the case's datasets.
tombstones = Table("tombstones", metadata, _pk(), _id(), _required("record", JSON))
# Exports, reports and handouts, for a purge to name.
copies = Table(
    "copies", metadata, _pk(), _required("kind"), _required("place"), _required("written_at"), _required("holds", JSON)
)

# Shared queues.
members = Table(
    "members", metadata, _link("queue", "queues", primary_key=True), _link("labeler", "labelers", primary_key=True)
)
queue_cases = Table(
    "queue_cases",
    metadata,
    _link("queue", "queues", primary_key=True),
    _link("case", "cases", primary_key=True, index=True),
    _required("wanted", Integer),
    _required("role"),
    _required("position", Integer),
    _flag("finished"),  # Derived: members have given it the labels that it wants.
    Index("ix_queue_cases_open", "queue_pk", "finished", "position"),
)
claims = Table(
    "claims",
    metadata,
    _link("case", "cases", primary_key=True),
    _link("queue", "queues", primary_key=True),
    _link("labeler", "labelers", primary_key=True),
    _required("turn", Integer),
    Column("until", Float),  # When a lease ends, in seconds by the database's clock. Null is for good.
    Index("ix_claims_turn", "queue_pk", "labeler_pk", "turn"),
)

# The judge lab. It is apart from `judgments`, so that no trial counts as a vote.
lab_versions = Table(
    "lab_versions",
    metadata,
    _pk(),
    _id(),
    _required("number", Integer, unique=True),  # Within this project.
    _required("judge"),
    _required("created_at"),
    _required("definition", JSON),  # It names its examples by id, and has none of their text.
)
lab_results = Table(
    "lab_results",
    metadata,
    _owner("version", "lab_versions", primary_key=True),
    _owner("case", "cases", primary_key=True, index=True),
    _required("verdict"),
    _required("model"),
    _required("rationale", JSON),
)
lab_scorings = Table(
    "lab_scorings",
    metadata,
    _pk(),
    _id(),
    _owner("version", "lab_versions"),
    _required("created_at"),
    _required("counts", JSON),
)

# Derived from the tables above, in the same transaction, so that lists and figures need not read them.
case_index = Table(
    "case_index",
    metadata,
    _link("case", "cases", primary_key=True),
    _link("import", "imports"),
    _required("id"),
    _required("source_id"),
    _required("group_key"),
    _required("category"),
    _required("operator"),
    _required("model"),
    _required("preview"),
    _required("twin_key", index=True),
    *_outlook(),
    _required("label_count", Integer),
    _required("truth_state"),
    Column("truth_verdict", Text),
    Column("truth_harm", Integer),
    Column("counted_verdict", Text),  # Ground truth without the labels that were copied from a twin.
    _flag("disputed"),
    _required("spread", Float),
    Column("split_tag", Text),
    _required("hazards"),  # Any that a label names, each between bars.
    _flag("adjudicated_blind"),
)
case_texts = Table("case_texts", metadata, _link("case", "cases", primary_key=True), _required("folded"))
standings = Table(
    "standings",
    metadata,
    _link("labeler", "labelers", primary_key=True),
    _link("case", "cases", primary_key=True, index=True),
    Column("verdict", Text),
    Column("harm", Integer),
    Column("blind_verdict", Text),
    _flag("looked_again"),
    _required("origin"),
    _flag("outdated"),
    _flag("counted"),
    Column("counted_verdict", Text),
    Column("counted_harm", Integer),
    Column("counted_answers", JSON(none_as_null=True)),
    _flag("counted_blind"),
    _flag("counted_bulk"),
)

# Derived later, in the background: see `words`.
word_blocks = Table(
    "word_blocks",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("claim"),  # Empty once it is built.
    Column("words", LargeBinary),
    Column("ends", LargeBinary),
    Column("places", LargeBinary),
)

# A large queue is filled in short transactions. It has no name until the last, and counts for nothing.
UNNAMED_QUEUES = select(queues.c.pk).where(queues.c.name == "").correlate(None)
_PUBLISHED = select(imports.c.pk).where(imports.c.published)


def visible(table: FromClause) -> Any:
    """The condition that a row was made here, or came with an import that finished."""
    published = table.c.import_pk.in_(_PUBLISHED)
    return table.c.import_pk.is_(None) | published if table.c.import_pk.nullable else published
