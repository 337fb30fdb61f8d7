/*
 * This is an HDF5 file in which every call is checked. The first failure sticks and later calls do
 * nothing, so a writer can be a straight list of calls and look at the status once.
 */
#ifndef RECORD_FILE_H
#define RECORD_FILE_H

#include <hdf5.h>

#include "base/text.h"
#include "record/draft.h"
#include "record/heap.h"

enum { FORMAT_VERSION = 3 };

/* These are hashes of where a text is stored, and of the text. */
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
    bool has_begun;              /* HDF5 has been called */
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

/* Tells whether nothing has failed, and HDF5 has the memory for one more object or chunk. */
bool file_is_ready(File *file);

/* Passes an HDF5 result through, noting a failure. `what` names the object for a reader. */
hid_t file_check(File *file, hid_t result, const char *what);

/* Closes any HDF5 object, checked; ignores an invalid id. */
void file_release(File *file, hid_t object);

bool file_has(File *file, const char *path);

/* Opens a group; a new file gains it, and those above it, as needed. Release it after use. */
hid_t file_group(File *file, const char *path);
void file_make_groups_above(File *file, const char *path);

/* Names in the order of creation; or sorted, in a group that a user has added with another tool. */
TextList file_members(File *file, hid_t group, Arena *arena);
TextList file_attributes(File *file, hid_t object, Arena *arena);

#endif
