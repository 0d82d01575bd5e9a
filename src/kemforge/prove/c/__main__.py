"""`make proofs`, or `python -m kemforge.prove.c [PATTERN...]` for the functions whose names match."""

from __future__ import annotations

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from kemforge.errors import RequestError
from kemforge.prove.c.goals import Goal, decide, goals


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m kemforge.prove.c", description="Prove the library's C with CBMC.")
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the functions to prove, such as 'kf_sponge_*'")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="of the set and build, such as '*768*small*'")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="proofs to run at once")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave each program there, to run CBMC by hand")
    options = parser.parse_args()

    def timed(goal: Goal) -> tuple[Goal, int, list[str], float]:
        start = time.monotonic()
        return goal, *decide(goal, options.keep and options.keep / goal.function), time.monotonic() - start

    wanted, assumed = goals(only=options.only, names=options.patterns)
    if not wanted:
        raise RequestError("no proof matches")
    failed, properties = 0, 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for done in as_completed([pool.submit(timed, goal) for goal in wanted]):
            goal, count, wrong, seconds = done.result()
            print(f"{'FAILED' if wrong else 'proved'}  {goal.function} ({goal.where}), {seconds:.0f} s", flush=True)
            print("".join(f"        {line[:300]}\n" for line in wrong[:8]), end="", flush=True)
            failed, properties = failed + bool(wrong), properties + count
    if options.patterns == ["*"] and options.only == "*":
        print(f"Contracts that are assumed: {', '.join(assumed)}")
    functions = len({goal.function for goal in wanted})
    print(f"{len(wanted) - failed} of {len(wanted)} proofs hold: {functions} functions, {properties:,} properties")
    return int(failed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RequestError as error:
        print(f"kemforge: {error}", file=sys.stderr)
        sys.exit(2)
