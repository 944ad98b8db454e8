"""Times the readers, and whole imports, on large files."""

import json
import time

from redreview.workflows.imports.plan import Options, plan_file, survey
from redreview.workflows.progress import Progress
from tests.benchmarks import synthetic
from tests.benchmarks.timing import run


def imported(folder, results):
    project = folder / f"{results.stem}.redreview"
    output, _, seconds, peak = run(folder, "redreview", "import", str(project), str(results), "--json")
    ratio = project.stat().st_size / results.stat().st_size
    for path in (project, results):
        path.unlink()
    cases = json.loads(output)["cases_added"]
    return f"{cases:,} cases in {seconds:.0f} s, {cases / seconds:,.0f} a second, {peak:.0f} MB, project {ratio:.1f}×"


def measure(folder, options):
    synthetic.write_chat(chat := folder / "chat.jsonl", options.cases)
    began = time.perf_counter()
    cases = survey(plan_file(chat, Options(), Progress()), Progress()).cases
    rate, size = cases / (time.perf_counter() - began), chat.stat().st_size / cases / 1000
    print(f"Reading JSONL of {size:.1f} KB cases: {rate:,.0f} a second (target 10,000)")
    print(f"Importing it: {imported(folder, chat)}")
    synthetic.write_garak(report := folder / "garak.jsonl", options.garak_mb * 10**6)
    print(f"Importing a garak report of {options.garak_mb:,} MB: {imported(folder, report)} (target 400 MB at 1 GB)")
