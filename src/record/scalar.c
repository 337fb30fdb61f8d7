#include "record/scalar.h"

#include <string.h>

#include "record/texts.h"

/* A header, and so its checksum, covers an attribute of at most 64 KiB with its name and type. */
enum { MOST_TEXT_BYTES = 64000 };

/* Without a value, the attribute is empty. */
static void write_scalar(File *file, hid_t object, const char *name, hid_t type,
                         const void *value) {
    if (!file_is_ready(file))
        return;
    const hid_t space = H5Screate(value ? H5S_SCALAR : H5S_NULL);
    const hid_t properties = H5Pcreate(H5P_ATTRIBUTE_CREATE);
    H5Pset_char_encoding(properties, H5T_CSET_UTF8);
    const hid_t attribute =
        file_check(file, H5Acreate2(object, name, type, space, properties, H5P_DEFAULT), name);
    if (value)
        file_check(file, H5Awrite(attribute, type, value), name);
    file_release(file, attribute);
    file_release(file, properties);
    file_release(file, space);
}

void scalar_write_count(File *file, hid_t object, const char *name, int64_t count) {
    write_scalar(file, object, name, H5T_NATIVE_INT64, &count);
}

void scalar_write_real(File *file, hid_t object, const char *name, double real) {
    write_scalar(file, object, name, H5T_NATIVE_DOUBLE, &real);
}

bool scalar_write_text(File *file, hid_t object, const char *name, const char *text) {
    if (!file_is_ready(file))
        return false;
    const bool fits = strlen(text) <= MOST_TEXT_BYTES;
    const hid_t type = texts_cell_type(file, (TextList){&text, 1});
    write_scalar(file, object, name, type, fits ? text : NULL);
    file_release(file, type);
    return fits;
}
