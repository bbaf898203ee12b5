"""Documents of made-up MPI and OpenMP runs, and reading what psprocess says of them.

A stack is a string of names, outermost first. Each name has its module, by LIBRARIES; "f:2" is
another place in f. One that starts with "~" has no callers above it but those written, and one
that starts with "!" was cut short.
"""
import re

from documents import CLOCK, Document, Image
from examples import as_json
from harness import report

LIBRARIES = {
    "/lib/libc.so.6": "libc_start_main start_thread poll epoll_wait sched_yield write fwrite "
                      "malloc memcpy syscall nanosleep pthread_mutex_lock pthread_cond_wait "
                      "snprintf vfprintf_internal",
    "/lib/libm.so.6": "sin",
    "/lib/libmpi.so.40": "PMPI_Init PMPI_Allreduce PMPI_Barrier PMPI_File_write progress "
                         "ompi_mpi_finalize listener",
    "/lib/libmpi_mpifh.so.40": "ompi_allreduce_f",
    "/lib/libnetwork.so": "transmit",
    "/lib/libgomp.so.1": "GOMP_parallel GOMP_barrier GOMP_critical_start pool spin",
    "/lib/libblas.so.3": "dgemm",
    "[kernel]": "copy_user",
}
MAIN = "libc_start_main main"
WORKER = "start_thread pool"


def write(path, threads, event=CLOCK, stacks=True, **settings):
    """Each thread maps a stack, or (stack, state, system call), to its samples."""
    images = [Image.named(path, *names.split(), kind="kernel" if path == "[kernel]" else "jit")
              for path, names in LIBRARIES.items()]
    rows = [(thread, *((key, None, None) if isinstance(key, str) else key), count)
            for thread, samples in enumerate(threads) for key, count in samples.items()]
    own = {name.split(":")[0] for row in rows for name in row[1].lstrip("~!").split()}
    images.append(Image.named("[solver]", *sorted(own | {"main"})))

    def site(word):
        name, _, offset = word.partition(":")
        return next(image for image in images if name in image.symbols).at(name, int(offset or 8))

    document = Document(event, **settings)
    for thread in range(len(threads)):
        document.task(thread)
    for thread, stack, state, syscall, count in rows:
        if stack[0] not in "~!" and not stack.startswith("start_thread"):
            stack = f"{MAIN} {stack}"
        *callers, leaf = [site(word) for word in stack.lstrip("~!").split()]
        callers = ["rules"] * stack.startswith("!") + callers
        document.add(leaf, count, thread=thread, stack=callers if stacks else (), state=state,
                     syscall=syscall)
    return document.write(path)


def job(folder, members, **settings):
    """Each rank is a list of threads, or one thread."""
    for rank, threads in enumerate(members):
        write(f"{folder}/{rank}.xml", threads if isinstance(threads, list) else [threads],
              **{"rank": rank, "ranks": len(members), "job": folder, **settings})
    return folder


def activities(*arguments):
    """The text report of --activity, whose first table must add up."""
    result = report("--activity", *arguments)
    assert sum(result.table("Activity").values()) == result.samples, result
    return result


def efficiency(*arguments):
    """The known factors, to two places."""
    return {name: round(value, 2) for name, value
            in as_json(*arguments)["overview"]["efficiency"].items()
            if isinstance(value, (int, float))}


def findings(*arguments):
    return {finding["kind"]: finding for finding in as_json(*arguments)["findings"]}


def figures(kind, *arguments):
    """A table of figures, as a dictionary for each row's label."""
    [table] = [table for table in as_json(*arguments)["figures"] if table["kind"] == kind]
    return {row["label"]: {column["key"]: round(value, 3) if isinstance(value, float) else value
                           for column, value in zip(table["columns"], row["values"])}
            for row in table["rows"]}


def without_offsets(table):
    return {re.sub(r"\+0x\w+$| at 0x\w+$", "", name): samples for name, samples in table.items()}
