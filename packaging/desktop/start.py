"""What the bundle runs: the `redreview` command, which a desktop may also start with a file alone."""

import multiprocessing
import os
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # A run's own process starts here too.

    if sys.argv[1:] == ["--read-sections"]:
        from redreview.workflows.imports.sections import serve

        serve()
        sys.exit()

    from redreview.cli.main import main

    # A program without a console has no streams on Windows.
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:
            setattr(sys, stream, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    if len(sys.argv) == 2 and sys.argv[1].lower().endswith(".redreview"):
        sys.argv.insert(1, "open")
    main()
