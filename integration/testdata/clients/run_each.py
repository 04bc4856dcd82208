"""Runs a script once for each argument, in one process, as the clients are slow to import.

Prints a JSON list with what each run printed, or the exception that ended it.
"""

import contextlib
import io
import json
import runpy
import sys

script, *arguments = sys.argv[1:]
results = []
for argument in arguments:
    sys.argv = [script, argument]
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            runpy.run_path(script, run_name="__main__")
        results.append(printed.getvalue())
    except Exception as error:  # noqa: BLE001 (each client has its own)
        results.append(f"raised {type(error).__name__}: {error}")
print(json.dumps(results))
