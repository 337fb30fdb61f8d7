"""Writes the C source of pnsim._library, from glue.h as the C preprocessor has expanded it.

So the binding has no declarations of its own that could drift from the headers.
"""
import re
import sys
from pathlib import Path

import cffi

FROM_OTHERS = """
    static MPI_Comm const MPI_COMM_NULL;
    #define MPI_MAX_LIBRARY_VERSION_STRING ...
    int MPI_Get_library_version(char *version, int *length);

    FILE *open_memstream(char **text, size_t *bytes);
    int fclose(FILE *file);
    void free(void *memory);

    extern "Python" void hear_notice(const char *notice, void *context);
    extern "Python" bool hear_progress(int64_t done, int64_t most, void *context);
    extern "Python" bool hear_signals(int64_t done, int64_t most, void *context);
"""


def declarations(expanded: str) -> str:
    """Those of pnsim's own headers, after this MPI's type of a communicator."""
    pieces = re.split(r'^# \d+ "(.*)".*\n', expanded, flags=re.M)
    own = "".join(text for path, text in zip(pieces[1::2], pieces[2::2])
                  if path.startswith(("include/pnsim/", "tools/python/")))
    [communicator] = re.findall(r"^typedef .*\bMPI_Comm;", expanded, re.M)
    return f"{communicator}\n" + re.sub(r"__attribute__\(\(.*?\)\)\)", "", own)


def main(expanded: str, output: str) -> None:
    builder = cffi.FFI()
    builder.cdef(declarations(Path(expanded).read_text(errors="replace")) + FROM_OTHERS)
    builder.set_source("pnsim._library", '#include "glue.h"')
    builder.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
