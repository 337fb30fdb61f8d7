/* Text is stored in cells of a fixed length, since HDF5 has no checksum for any other kind. */
#ifndef RECORD_TEXTS_H
#define RECORD_TEXTS_H

#include "base/text.h"
#include "record/file.h"

/* The type of a UTF-8 cell that holds any of the texts and its zero byte. Release it after use. */
hid_t texts_cell_type(File *file, TextList texts);

/*
 * Copies texts into the arena from cells that HDF5 has filled as `type`. These may also be of
 * variable length, as in an older file or a user's note. Failures stick to the file.
 */
void texts_take(File *file, hid_t type, void *cells, Arena *arena, TextList texts);

#endif
