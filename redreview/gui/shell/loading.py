"""The workflows that actions need and that are slow to import, so that a worker can do it first.

Only modules without Qt belong here: PySide sets its types up on first use, which two threads must not do at once.
"""

# By the id of the action, or the part of it before the dot. Each brings in NumPy, SciPy or pydantic.
NEEDS = {
    id: f"redreview.workflows.{module}"
    for module, ids in {
        "agreement_writeup": ["view.agreement"],
        "scorecards.asking": ["view.judges", "judges"],
        "audit.asking": ["view.audit", "audit"],
        "attacks.asking": ["view.attacks", "attacks"],
        "rankings.asking": ["view.rankings", "rankings"],
        "team_words": ["view.team", "team.new", "team.reassign", "team.remove"],
        "runs.history": ["view.runs"],
        "play.rounds": ["view.play"],
        "lab.files": ["view.lab", "lab"],
        "runs.plan": ["runs.judge"],
        "campaigns.plan": ["campaign.start"],
        "replays.plan": ["transfer.run", "transfer.try"],
        "seeds": ["seeds.edit"],
        "exports.preview": ["file.export"],
        "reporting": ["file.report"],
        "purges.purging": ["file.purge", "file.finish_purge"],
        "merging": ["file.merge"],
        "upkeep.restoring": ["upkeep.backup", "upkeep.restore", "upkeep.check"],
    }.items()
    for id in ids
}
