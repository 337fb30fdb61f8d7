/*
 * Text of variable length, and the checksums that format 2 gave it. Such a file keeps one for each
 * text attribute and dataset that pnsim wrote. Text without one, such as a user's note, is taken as
 * it is. Failures stick to the file.
 */
#ifndef RECORD_HEAP_TEXTS_H
#define RECORD_HEAP_TEXTS_H

#include "base/text.h"
#include "record/file.h"

#define TEXT_CHECKSUMS_PATH "host/text_checksums"

/* These give "" and an empty list after a failure. */
const char *texts_read_attribute(File *file, hid_t attribute, const char *name, Arena *arena);
TextList texts_read_dataset(File *file, hid_t dataset, const char *path, int64_t count,
                            Arena *arena);

/* Puts the checksums that were loaded from a file in order, for the two above. */
void texts_sort_checksums(File *file);

#endif
