/*
 * HDF5 gives text of variable length no checksum, so pnsim makes its own. A file keeps one for each
 * such attribute and dataset that pnsim wrote. Text without one, such as a user's note, is taken as
 * it is. Failures stick to the file.
 */
#ifndef RECORD_TEXTS_H
#define RECORD_TEXTS_H

#include "base/text.h"
#include "record/file.h"

#define TEXT_CHECKSUMS_PATH "host/text_checksums"

/* Gives the type of a UTF-8 string of this size, or of H5T_VARIABLE. Release it after use. */
hid_t texts_type(File *file, size_t bytes);

/* Call these after writing. `name` is the attribute's. */
void texts_note_attribute(File *file, hid_t attribute, const char *name, const char *text);
void texts_note_dataset(File *file, const char *path, TextList texts);

/* These give "" and an empty list after a failure. */
const char *texts_read_attribute(File *file, hid_t attribute, const char *name, Arena *arena);
TextList texts_read_dataset(File *file, hid_t dataset, const char *path, int64_t count,
                            Arena *arena);

/* Puts the checksums that were loaded from a file in order, for the two above. */
void texts_sort_checksums(File *file);

#endif
