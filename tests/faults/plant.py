"""Plants subtle faults in a copy of the fast engine, and times how long each takes to find.

Usage: plant.py [WORD]…, which runs only the faults with one of the words in their name.

The copy is built once, with every fault behind a switch, and one is switched on at a time. The
property tests of its mechanic then run with one fresh seed after another until they fail.

A fault with `calls` must be found by proptest's sequences of calls, and shrink to that many or
fewer. One with `test` must be found by that module of tests, and any other by the seeded histories.
"""

import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NotRequired, TypedDict

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "target" / "faults"
SOURCE = Path("crates/fast/src")
LIMIT_SECONDS = 60
FOUND = "the engines disagree|panicked at crates.fast"

SWITCH = """
fn planted(fault: usize) -> bool {
    static CHOSEN: std::sync::LazyLock<Option<usize>> =
        std::sync::LazyLock::new(|| std::env::var("TICKPROOF_FAULT").ok()?.parse().ok());
    *CHOSEN == Some(fault)
}
"""


class Fault(TypedDict):
    name: str
    mechanic: str
    file: str
    right: str
    wrong: str
    calls: NotRequired[int]
    test: NotRequired[str]


def planted_sources(faults: list[Fault]) -> dict[Path, str]:
    library = (ROOT / SOURCE / "lib.rs").read_text(encoding="utf-8")
    sources = {SOURCE / "lib.rs": f"#![allow(unused_parens)]\n{library}{SWITCH}"}
    for number, fault in enumerate(faults):
        path, right = SOURCE / fault["file"], fault["right"]
        text = sources.get(path) or (ROOT / path).read_text(encoding="utf-8")
        if text.count(right) != 1:
            sys.exit(f"error: {path} must have `{right}` once; update faults.toml")
        switch = f"(if crate::planted({number}) {{ {fault['wrong']} }} else {{ {right} }})"
        sources[path] = text.replace(right, switch)
    return sources


def copy_workspace(sources: dict[Path, str]) -> None:
    """Leaves unchanged files alone, so that a second run need not compile."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    wanted = {Path(name) for name in names if (ROOT / name).is_file()}
    for name in wanted:
        content = sources[name].encode() if name in sources else (ROOT / name).read_bytes()
        copy = COPY / name
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    # A file that has since been moved could clash with its new self.
    for folder in {name.parent for name in wanted}:
        for copy in (COPY / folder).iterdir():
            if copy.is_file() and copy.relative_to(COPY) not in wanted:
                copy.unlink()


def build() -> str:
    command = ["cargo", "test", "-p", "tickproof-tests", "--test", "agreement", "--no-run"]
    command += ["--target-dir", "target", "--message-format", "json-render-diagnostics"]
    lines = subprocess.check_output(command, cwd=COPY, text=True).splitlines()
    programs = [built for built in map(json.loads, lines) if built.get("executable")]
    return str(next(it["executable"] for it in programs if it["target"]["name"] == "agreement"))


def failure(tests: str, name: str, fault: int | None, seed: int) -> str | None:
    """What the tests with this name print if the engines disagree, or the fast one panics."""
    # proptest would first replay what it saved for another fault.
    shutil.rmtree(COPY / "tests" / "proptest-regressions", ignore_errors=True)
    settings = {"FAULT": fault, "SEED": seed, "SHRINK_SECONDS": 0}
    env = os.environ | {f"TICKPROOF_{name}": str(value) for name, value in settings.items()}
    run = subprocess.run([tests, name], env=env, capture_output=True, check=False, encoding="utf-8")
    if run.returncode != 0 and not re.search(FOUND, run.stdout):
        sys.exit(f"error: the tests failed in some other way:\n{run.stdout}")
    if run.returncode == 0 and not re.search(r"test result: ok\. [1-9]", run.stdout):
        sys.exit(f"error: `{tests} {name}` ran no test")
    return run.stdout if run.returncode != 0 else None


def is_shrunk(output: str, most_calls: int) -> bool:
    """Prints the calls that proptest was left with."""
    calls = re.findall(r"^  \d+\. .*", output, re.MULTILINE)
    print("".join(f"{'':<18}{call}\n" for call in calls), end="")
    if not 0 < len(calls) <= most_calls:
        print(f"{'NOT SHRUNK':<20}to {most_calls} calls or fewer")
    return 0 < len(calls) <= most_calls


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def hunt(tests: str, number: int, fault: Fault) -> bool:
    name = f"{'calls' if 'calls' in fault else 'histories'}::{fault['mechanic']}"
    name = f"{fault['test']}::" if "test" in fault else name
    start, seed = cpu_seconds(), 0
    while cpu_seconds() - start < LIMIT_SECONDS:
        seed += 1
        if output := failure(tests, name, number, seed):
            seconds = cpu_seconds() - start
            if failure(tests, name, None, seed):
                sys.exit(f"error: with no fault planted, TICKPROOF_SEED={seed} fails too")
            print(f"{seconds:6.1f} s, round {seed:<3} {fault['name']}", flush=True)
            is_small = "calls" not in fault or is_shrunk(output, fault["calls"])
            return is_small and seconds <= LIMIT_SECONDS
    print(f"{'NOT FOUND':<20}{fault['name']}", flush=True)
    return False


def main() -> int:
    listing = Path(__file__).with_name("faults.toml").read_text(encoding="utf-8")
    faults: list[Fault] = tomllib.loads(listing)["fault"]
    words = sys.argv[1:] or [""]
    chosen = [(n, it) for n, it in enumerate(faults) if any(word in it["name"] for word in words)]
    if not chosen:
        sys.exit("error: no fault has such a name")
    copy_workspace(planted_sources(faults))
    tests = build()
    found = sum(hunt(tests, number, fault) for number, fault in chosen)
    print(f"{found} of {len(chosen)} found within {LIMIT_SECONDS} s of CPU time each")
    return int(found < len(chosen))


if __name__ == "__main__":
    sys.exit(main())
