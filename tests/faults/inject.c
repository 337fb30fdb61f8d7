/*
 * Linked into a copy of the command, this makes a rank fail as a sick machine would:
 *   FAULT=alloc:N   the Nth allocation by pnsim itself fails
 *   FAULT=write:N   the disk is full from the Nth write on
 *   FAULT=sync:N    the Nth sync of a file reports an I/O error
 *   FAULT=count:0   nothing fails; the numbers of each are printed at the end
 * Or it stops itself with SIGSTOP, so that a test can act at a known point of a job:
 *   FAULT=saved:N   once the Nth file has been put in place
 *   FAULT=logged:N  after the Nth write to a journal
 * Commas part the faults of the ranks, so FAULT=,sync:1 leaves rank 0 alone.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long allocations, writes, syncs, saves, journal_writes;

/* The N of FAULT=kind:N on this rank, or -1. */
static long ordinal(const char *kind) {
    const char *fault = getenv("FAULT");
    const char *rank = getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK");
    for (long before = rank ? strtol(rank, NULL, 10) : 0; fault && before > 0; before--) {
        const char *comma = strchr(fault, ',');
        fault = comma ? comma + 1 : NULL;
    }
    if (!fault || strncmp(fault, kind, strlen(kind)) != 0)
        return -1;
    return strtol(fault + strlen(kind) + 1, NULL, 10);
}

__attribute__((destructor)) static void print_counts(void) {
    if (ordinal("count") == 0)
        fprintf(stderr, "counts: alloc %ld write %ld sync %ld\n", allocations, writes, syncs);
}

/* The linker's --wrap sends pnsim's own calls here, and leaves those of MPI and HDF5 alone. */
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *faulty_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *faulty_realloc(void *memory, size_t size) __asm__("__wrap_realloc");
int steady_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");

void *faulty_calloc(size_t count, size_t size) {
    return ++allocations == ordinal("alloc") ? NULL : real_calloc(count, size);
}

void *faulty_realloc(void *memory, size_t size) {
    return ++allocations == ordinal("alloc") ? NULL : real_realloc(memory, size);
}

/*
 * The clock sets the length of a round, and so where checkpoints fall. One that ticks only when it
 * is read puts the Nth save or write at the same presentation on any machine, under any load.
 */
int steady_clock_gettime(clockid_t clock, struct timespec *now) {
    (void)clock;
    static long nanoseconds;
    nanoseconds += 2;
    *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

/* These stand in for the C library's, in HDF5 too. */
#define INTERPOSED __attribute__((visibility("default")))
INTERPOSED ssize_t faulty_pwrite(int file, const void *bytes, size_t count,
                                 off_t offset) __asm__("pwrite");
INTERPOSED ssize_t faulty_pwrite64(int file, const void *bytes, size_t count,
                                   off_t offset) __asm__("pwrite64");
INTERPOSED int faulty_fsync(int file) __asm__("fsync");
INTERPOSED int faulty_rename(const char *from, const char *to) __asm__("rename");

static bool is_journal(int file) {
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".journal");
}

ssize_t faulty_pwrite(int file, const void *bytes, size_t count, off_t offset) {
    if (++writes >= ordinal("write") && ordinal("write") > 0) {
        errno = ENOSPC;
        return -1;
    }
    const ssize_t written = syscall(SYS_pwrite64, file, bytes, count, offset);
    if (ordinal("logged") > 0 && is_journal(file) && ++journal_writes == ordinal("logged"))
        raise(SIGSTOP);
    return written;
}

ssize_t faulty_pwrite64(int file, const void *bytes, size_t count, off_t offset) {
    return faulty_pwrite(file, bytes, count, offset);
}

int faulty_fsync(int file) {
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && ++syncs == ordinal("sync")) {
        errno = EIO;
        return -1;
    }
    return (int)syscall(SYS_fsync, file);
}

int faulty_rename(const char *from, const char *to) {
    const int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
    if (++saves == ordinal("saved"))
        raise(SIGSTOP);
    return result;
}
