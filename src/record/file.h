/*
 * An HDF5 file in which every call is checked. The first failure sticks and later calls do
 * nothing, so a writer can be a straight list of calls and look at the status once.
 */
#ifndef RECORD_FILE_H
#define RECORD_FILE_H

#include <hdf5.h>

#include "record/draft.h"
#include "record/heap.h"

/* Hashes of where a text is stored, and of the text. */
typedef struct {
    uint64_t place, hash;
} TextChecksum;

typedef struct {
    hid_t id;
    const char *path;
    Draft draft;     /* where a new file grows; {0} when reading */
    int64_t version; /* of a result's format */
    Status status;

    /* For texts.c: */
    Heap heap;
    TextChecksum *checksums;
    int64_t checksum_count;

    Arena arena;
    H5E_auto2_t callers_handler; /* HDF5's error printing is off while the file is open */
    void *callers_context;
} File;

/* After either, whatever its status, call file_close. */
Status file_open(File *file, const char *path);
Status file_create(File *file, const char *path);

/*
 * A new file replaces `path` only if nothing failed, and only once it is whole on the disk; else
 * it is removed. `status` is the caller's own. Returns the first failure of all.
 */
Status file_close(File *file, Status status);

/* Passes an HDF5 result through, noting a failure. `what` names the object for a reader. */
hid_t file_check(File *file, hid_t result, const char *what);

/* Closes any HDF5 object, checked; ignores an invalid id. */
void file_release(File *file, hid_t object);

bool file_has(File *file, const char *path);

/* Opens a group; a new file gains it, and those above it, as needed. Release it after use. */
hid_t file_group(File *file, const char *path);
void file_make_groups_above(File *file, const char *path);

/* That of creation; or that of names, in a group that a user has added with another tool. */
H5_index_t file_order(File *file, hid_t group);

/* The names of a group's members, in that order. */
const char **file_members(File *file, hid_t group, int64_t *count);

#endif
