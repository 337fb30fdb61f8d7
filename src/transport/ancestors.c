#include "transport/ancestors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rest of the first entry of a file in /proc that holds `text`, as a number; or -1. */
static long number_after(long process, const char *name, int separator, const char *text) {
    char path[64], *entry = NULL;
    const char *found = NULL;
    size_t room = 0;
    snprintf(path, sizeof path, "/proc/%ld/%s", process, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    while (!found && getdelim(&entry, &room, separator, file) > 0)
        found = strstr(entry, text);
    const long number = found ? strtol(found + strlen(text), NULL, 10) : -1;
    free(entry);
    fclose(file);
    return number;
}

/* A preloaded profiler brings the library into a shell too, but only MPI_Init adds threads. */
static bool runs_mpi(long process) {
    return number_after(process, "status", '\n', "Threads:") > 1 &&
           number_after(process, "maps", '\n', "/libmpi") >= 0;
}

bool ancestor_runs_mpi(const char *variable) {
    for (long process = getppid(); process > 0;
         process = number_after(process, "status", '\n', "PPid:")) {
        if (runs_mpi(process))
            return true;
        if (number_after(process, "environ", '\0', variable) < 0)
            break;
    }
    return false;
}
