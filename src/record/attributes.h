/* These store summaries as HDF5 groups and attributes. Failures stick to the file. */
#ifndef RECORD_ATTRIBUTES_H
#define RECORD_ATTRIBUTES_H

#include "base/summary.h"
#include "record/file.h"

void attribute_write_count(File *file, hid_t object, const char *name, int64_t count);
void attribute_write_text(File *file, hid_t object, const char *name, const char *text);

/* Writes a summary's figures on the group at `path`, and its groups below that. */
void attributes_write_tree(File *file, const char *path, const Summary *summary);

/* Adds an object's scalar attributes to `summary`. */
void attributes_read(File *file, hid_t object, Summary *summary);

/* Does the same for the group at `path`, with the groups below it that hold any. */
void attributes_read_tree(File *file, const char *path, Summary *summary);

#endif
