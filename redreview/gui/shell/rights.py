"""The actions that a labeler's role on a server may not carry out, and so is told of before any dialog."""

FOR_LEADS = frozenset(
    {
        *("file.import", "file.folder", "file.merge", "file.purge", "file.finish_purge", "file.settings"),
        *("rubric.edit", "queue.save", "queue.remove", "team.new", "team.reassign", "team.remove"),
        *("audit.new", "audit.extend", "audit.remove"),
        *("runs.judge", "campaign.start", "transfer.run", "transfer.try", "play.start"),
        *("lab.save", "lab.run", "lab.propose", "lab.test", "lab.adopt"),
    }
)
NOT_A_LEAD = "Your role on the server is a labeler's. The project's owner can make it a lead's."
