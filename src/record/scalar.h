/* Writes one value as an attribute of a group or a dataset. Failures stick to the file. */
#ifndef RECORD_SCALAR_H
#define RECORD_SCALAR_H

#include "record/file.h"

void scalar_write_count(File *file, hid_t object, const char *name, int64_t count);
void scalar_write_real(File *file, hid_t object, const char *name, double real);

/* A text that is too long for an attribute leaves it empty, and gives false. */
bool scalar_write_text(File *file, hid_t object, const char *name, const char *text);

#endif
