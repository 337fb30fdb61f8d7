"""The commands of `pnsim`, as functions."""
from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, Any, ContextManager, Iterator, overload

from ._calls import Call, FilePath, Summary, Texts, checked_flag, checked_path, encode
from ._files import MemoryFile, NamedFile, shared_temporary_path
from ._inputs import (Config, Data, Rows, Settings, Variations, assignments, config_source,
                      open_config, variations, whole)
from ._library import ffi, lib
from ._progress import Progress, reporting
from ._ranks import Ranks
from .errors import FailedError, InvalidError
from .simulation import Result, Simulation, price_file
from .study import Study
from .table import Names, Optimum, Query, Table, answer_of

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


def run(config: Config = None, *, data: Rows = None, labels: Rows = None, targets: Rows = None,
        test: Rows = None, validation: Rows = None, set: Settings = None,
        output: FilePath | None = None, force: bool = False, resume: bool = False,
        comm: Intracomm | None = None, progress: Progress = None) -> Result:
    """Trains a network, and gives its weights, traffic and cost.

    config: a dict, the path of a YAML file, or the name of an example, such as "lwta-band".
    data: the training rows, in place of data.source: an array, a DataFrame or a path.
    labels, targets: one per row; or the names of their columns in `data`.
    test, validation: held-out rows, or a pair of those and their labels or targets.
        `validation` may also be a share of `data`, such as 0.2.
    set: keys to change, by their full names, as in {"machine.pns": 64}.
    output: the result file, which also takes checkpoints. Without it the result stays in memory.
    force, resume: replace an existing output, or continue it.
    comm: an mpi4py communicator. Each of its ranks must give the same arguments.
    progress: whether to show it, or a function that takes the count so far and the total.
    """
    ranks = Ranks(comm)
    check_output(output, force, resume, ranks)
    if output is None:
        simulation = Simulation(config, data=data, labels=labels, targets=targets, test=test,
                                validation=validation, set=set, comm=comm)
        with contextlib.closing(simulation):
            simulation._step(None, progress, may_be_lost=True)
            return simulation.result()
    path = output
    with ranks.together():
        given = Data(data, labels, targets, test, validation)
        call = given.call(ranks=ranks)
    with open_config(config, set, given, ranks) as made, \
            open_job(call, output, force, resume, ranks, progress, "presentations") as job:
        call.summary(lib.pnsim_run, made, job, ranks.handle)
    result = ranks.from_root(lambda: Result(NamedFile(path)))
    result._data = given
    return result


def sweep(config: Config = None, *, vary: Variations | None = None, seeds: int | None = None,
          data: Rows = None, labels: Rows = None, targets: Rows = None, test: Rows = None,
          validation: Rows = None, set: Settings = None, output: FilePath | None = None,
          force: bool = False, resume: bool = False, comm: Intracomm | None = None,
          group: int = 1, progress: Progress = None) -> Study:
    """Runs every variant of a config with several seeds.

    vary: keys, each with the values to try, as in {"machine.pns": [16, 64]}.
    seeds: the number of runs per variant.
    group: the number of ranks that share a run.
    The other arguments are those of `run`. The config may have a `study` section.
    """
    ranks = Ranks(comm)
    check_output(output, force, resume, ranks)
    with output_path(output, ranks) as path:
        with ranks.together():
            given = Data(data, labels, targets, test, validation)
            call = given.call({str(path): "error.partial"} if output is None else {}, ranks)
            asked = describe_sweep(call, config, set, vary, given)
            asked.seeds = 0 if seeds is None else whole("seeds", seeds, 1)
            asked.group = whole("group", group, 1)
        Call(warns=False)(lib.pnsim_same_sweep, asked, ranks.handle)
        given.check_same(ranks)

        def study() -> Study:
            return Study(MemoryFile(path) if output is None else NamedFile(path))
        try:
            with open_job(call, path, force, resume, ranks, progress, "runs") as job, \
                    call.made(lib.pnsim_study_destroy, lib.pnsim_sweep, asked, job, ranks.handle):
                pass
        except FailedError as error:
            error.partial = ranks.from_root(lambda: study() if call.product else None)
            raise
        return ranks.from_root(study)


@overload
def estimate(config: Config = None, *, vary: None = None, data: Rows = None, labels: Rows = None,
             targets: Rows = None, validation: Rows = None, set: Settings = None) -> Summary: ...


@overload
def estimate(config: Config = None, *, vary: Variations, data: Rows = None, labels: Rows = None,
             targets: Rows = None, validation: Rows = None, set: Settings = None) -> Table: ...


def estimate(config: Config = None, *, vary: Variations | None = None, data: Rows = None,
             labels: Rows = None, targets: Rows = None, validation: Rows = None,
             set: Settings = None) -> Summary | Table:
    """Memory, fixed traffic, cycles and energy, without training; with `vary`, a table of them."""
    given = Data(data, labels, targets, validation=validation)
    call = given.call()
    return answer_of(Table(call, lib.pnsim_estimate_sweep,
                           describe_sweep(call, config, set, vary, given)), vary)


def optimize(config: Config = None, *, vary: Variations | None = None, where: Names = None,
             sort: Names = None, pareto: Names = None, best_over: Names = None, top: int = 0,
             columns: Names = None, budget: int | None = None, seeds: int | None = None,
             data: Rows = None, labels: Rows = None, targets: Rows = None, test: Rows = None,
             validation: Rows = None, set: Settings = None, output: FilePath | None = None,
             force: bool = False, comm: Intracomm | None = None,
             progress: Progress = None) -> Optimum | None:
    """Searches a space for its best designs. With `comm`, all ranks but 0 are given None.

    budget: the most estimates for each combination of learning keys.
    The other arguments are those of `sweep` and `Table.query`. After Ctrl-C, the exception's
    `partial` holds the best designs so far, if there are any.
    """
    ranks = Ranks(comm)
    check_output(output, force, False, ranks)
    with ranks.together():
        given = Data(data, labels, targets, test, validation)
        call = given.call(ranks=ranks)
        space = describe_sweep(call, config, set, vary, given)
        space.seeds = 0 if seeds is None else whole("seeds", seeds, 1)
        query = Query(where=where, sort=sort, pareto=pareto, best_over=best_over, top=top,
                      columns=columns)
        most = 0 if budget is None else whole("budget", budget, 1)
        search = ffi.new("PnsimSearch *", [space[0], query.pointer[0], most])
    Call(warns=False)(lib.pnsim_same_sweep, space, ranks.handle)
    given.check_same(ranks)
    designs, findings = ffi.new("PnsimTable **"), ffi.new("PnsimSummary **")
    try:
        with open_job(call, output, force, False, ranks, progress, "estimates") as job:
            call(lib.pnsim_optimize, search, job, ranks.handle, designs, findings)
    except BaseException as error:
        vars(error)["partial"] = Optimum(designs[0], findings[0]) if designs[0] else None
        raise
    return Optimum(designs[0], findings[0]) if designs[0] else None


def load(path: FilePath, *, data: Rows = None, labels: Rows = None, targets: Rows = None,
         test: Rows = None, validation: Rows = None) -> Result | Study:
    """Opens the file of a run or a study, of this release or an earlier one.

    A run that was made from arrays needs them again only to resume, or for a price that replays it.
    """
    file = NamedFile(checked_path("path", path))
    if Call(warns=False).summary(lib.pnsim_summary_load, encode(path))["kind"] == "study":
        return Study(file)
    result = Result(file)
    result._data = Data(data, labels, targets, test, validation)
    return result


@overload
def price(source: Result | FilePath, *, set: Settings = None, vary: None = None) -> Summary: ...


@overload
def price(source: Result | FilePath, *, set: Settings = None, vary: Variations) -> Table: ...


def price(source: Result | FilePath, *, set: Settings = None,
          vary: Variations | None = None) -> Summary | Table:
    """The cost of a run or a message trace on another machine; with `vary`, a table of machines."""
    if isinstance(source, Result):
        return source.price(set=set, vary=vary)
    if not isinstance(source, (str, bytes, os.PathLike)):
        raise InvalidError("price: expected a Result, or the path of a run or of a message trace, "
                           f"not {type(source).__name__}; save a table of messages as CSV first")
    return price_file(Call().cancellable(), encode(source), set, vary)


def check_output(output: FilePath | None, force: bool, resume: bool, ranks: Ranks) -> None:
    with ranks.together():
        checked_flag("force", force)
        if output is not None:
            checked_path("output", output)
        if checked_flag("resume", resume) and output is None:
            raise InvalidError("resume needs the output to continue")
    ranks.check_same("whether there is an output", output is not None)


def output_path(output: FilePath | None, ranks: Ranks) -> ContextManager[FilePath]:
    return shared_temporary_path(ranks) if output is None else contextlib.nullcontext(output)


def describe_sweep(call: Call, config: Config, settings: Settings, vary: Variations | None,
                   data: Data) -> Any:
    """A PnsimSweep, which lasts as long as the call."""
    path, text = config_source(config)
    sets, varies = Texts(assignments(settings) + assignments(data.keys)), Texts(variations(vary))
    call.kept += [path, text, sets, varies]
    return ffi.new("PnsimSweep *",
                   {"path": path, "text": text, "sets": sets.pointer, "varies": varies.pointer})


@contextlib.contextmanager
def open_job(call: Call, output: FilePath | None, force: bool, resume: bool, ranks: Ranks,
             progress: Progress, unit: str) -> Iterator[Any]:
    """A PnsimJob, once all ranks are known to have the same one."""
    name = ffi.NULL if output is None else ffi.new("char[]", encode(output))
    with ranks.together(), reporting(progress, unit, ranks.is_root) as report:
        watcher = call.watcher(report)
        job = ffi.new("PnsimJob *", {"output": name, "force": bool(force), "resume": bool(resume),
                                     "watcher": watcher[0]})
        if output is not None:
            call(lib.pnsim_same_job, job, ranks.handle)
        yield job
