"""Opening a stored run, and the answers that an editor waits for."""

import json
import shlex
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import inputs
from lsp import Client
from measure import Bench, Wrong, agree, goal, shell, show, timed, title

FRAME = 1 / 60
ROUNDS = 500
# The generated profiles have 20 functions in this file, the first on line 10.
FILE, LINES, FUNCTIONS, FIRST_LINE = "model/part0.f90", 20_000, 20, 10
FORGET = "rm -rf .heatline/runs/*/cache"


def project_with(bench: Bench, *profiles: Path, exe: str = "") -> Path:
    """A project that has the generated profiles' sources, and these profiles as runs."""
    sources = f"mkdir model; for part in {{0..49}}; do seq -f '  x = x + %g * y(i)' {LINES} >model/part$part.f90; done"
    imports = [f"{bench.heatline} import {shlex.quote(str(path))} {exe and '--exe'} {exe}" for path in profiles]
    name = "-".join(["project", *(path.parent.name for path in profiles)])
    return inputs.made(bench, name, "\n".join([sources, ": >heatline.toml", *imports]))


def reopen(bench: Bench) -> None:
    gmon = inputs.gmon_ranks(bench, 256) / "ranks"
    for name, project in [
        ("TAU, 4,096 ranks", project_with(bench, inputs.tau(bench, 4096) / "ranks")),
        ("gprof, 256 ranks", project_with(bench, gmon, exe=inputs.instrumented(bench))),
        ("perf, 48 MB", project_with(bench, inputs.perf_data(bench, 48) / "perf.data", exe=inputs.plain(bench))),
    ]:
        title(f"Reopening a stored run: {name}")
        command = f"{bench.heatline} report --json"
        first, again = timed(command, project, before=FORGET), timed(command, project)
        show("first read", first)
        show("again", again)
        for view in "lines", "functions", "top-down", "ranks":
            whole = f"{command} --top 0 --view {view}"
            if shell(f"{FORGET}; {whole}", project) != shell(whole, project):
                raise Wrong(f"the view {view} differs when the run is opened again")
        goal(f"{again.seconds / first.seconds:.3f} of the time", "at most 0.1", again.seconds <= first.seconds / 10)


class Window:
    """An editor with the long file open."""

    def __init__(self, client: Client, project: Path) -> None:
        self.client, self.uri, self.version = client, (project / FILE).as_uri(), 0
        self.lines_added = 0
        document = {"uri": self.uri, "languageId": "fortran", "version": 0, "text": (project / FILE).read_text()}
        client.notify("textDocument/didOpen", {"textDocument": document})
        rows = self.children(None)[0]
        while len(rows) == 1:
            self.node = rows[0]["id"]
            rows = self.children(self.node)[0]
        self.requests: dict[str, Callable[[], float]] = {"heat": self.heat, "hover": self.hover, "tree": self.tree}

    def children(self, node: str | None) -> tuple[Any, float]:
        page, seconds = self.client.request("heatline/callTree", {"node": node})
        return page["rows"], seconds

    def tree(self) -> float:
        rows, seconds = self.children(self.node)
        if sorted(row["name"] for row in rows) != ["f1", "f2", "f3", "f4"]:
            raise Wrong(f"f0 does not call {rows}")
        return seconds

    def heat(self) -> float:
        heat, seconds = self.client.request("heatline/fileHeat", {"uri": self.uri})
        agree("the number of functions", len(heat["functions"]), FUNCTIONS)
        agree("the first hot line", heat["lines"][0]["line"], FIRST_LINE + self.lines_added)
        return seconds

    def hover(self) -> float:
        position = {"line": FIRST_LINE + self.lines_added - 1, "character": 0}
        params = {"textDocument": {"uri": self.uri}, "position": position}
        hover, seconds = self.client.request("textDocument/hover", params)
        if not hover or "f0" not in hover["contents"]["value"]:
            raise Wrong(f"the hover of f0 is {hover}")
        return seconds

    def type(self) -> None:
        """In turn a new line above all heat, and a letter near the end, so that all between is compared."""
        self.version += 1
        line, text = (0, "\n") if self.version % 2 else (LINES - 10, "x")
        self.lines_added += text.count("\n")
        place = {"line": line, "character": 0}
        change = {"range": {"start": place, "end": place}, "text": text}
        document = {"uri": self.uri, "version": self.version}
        self.client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def measure(self, before: Callable[[], None] = lambda: None) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in self.requests}
        for _ in range(ROUNDS):
            for name, request in self.requests.items():
                before()
                times[name].append(request())
        return times


def within_a_frame(situation: str, times: dict[str, list[float]]) -> None:
    slowest = {name: statistics.quantiles(seconds, n=100)[98] for name, seconds in times.items()}
    figures = ", ".join(f"{name} {1e3 * seconds:.1f} ms" for name, seconds in slowest.items())
    goal(f"99th percentile {situation}: {figures}", "under 16.7", max(slowest.values()) < FRAME)


def keep_loading(bench: Bench, client: Client, project: Path) -> Callable[[], None]:
    """Each call sees to it that the server is reading the older run from its raw files."""
    older = json.loads(shell(f"{bench.heatline} runs --json", project))[-1]["id"]
    loading: int | None = None

    def load() -> None:
        nonlocal loading
        if loading in client.answers:
            client.take(loading)
            client.request("heatline/compare", {})
            loading = None
        if loading is None:
            shell(FORGET, project)
            loading = client.ask("heatline/compare", {"baseline": older})
        # Requests that came without a pause would all be over before the reading.
        time.sleep(0.002)

    return load


def latency(bench: Bench) -> None:
    few = project_with(bench, inputs.tau(bench, 4) / "ranks")
    many = project_with(bench, *[inputs.tau(bench, 4096) / "ranks"] * 2)
    title("The editor's requests, in a file of 20,000 lines")
    with Client(bench, few) as client:
        baseline = Window(client, few).measure()
    with Client(bench, many) as client:
        window = Window(client, many)
        times = window.measure()
        for name in times:
            small, large = (1e3 * statistics.median(each[name]) for each in (baseline, times))
            figures = f"{name}: {small:.2f} ms on 4 ranks, {large:.2f} ms on 4,096"
            goal(figures, "at most twice, or under 2 ms", large <= 2 * small or large < 2)
        within_a_frame("at rest", times)
        within_a_frame("while typing", window.measure(window.type))
        within_a_frame("while another profile loads", window.measure(keep_loading(bench, client, many)))
