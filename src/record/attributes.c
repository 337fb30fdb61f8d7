#include "record/attributes.h"

#include <stdio.h>

#include "record/texts.h"

enum { MOST_DEPTH = 8 }; /* ends the walk of a file whose links form a loop */

static void write_scalar(File *file, hid_t object, const char *name, hid_t type,
                         const void *value) {
    if (file->status != PNSIM_OK)
        return;
    const hid_t space = H5Screate(H5S_SCALAR), properties = H5Pcreate(H5P_ATTRIBUTE_CREATE);
    H5Pset_char_encoding(properties, H5T_CSET_UTF8);
    const hid_t attribute =
        file_check(file, H5Acreate2(object, name, type, space, properties, H5P_DEFAULT), name);
    file_check(file, H5Awrite(attribute, type, value), name);
    if (H5Tis_variable_str(type) > 0)
        texts_note_attribute(file, attribute, name, *(const char *const *)value);
    file_release(file, attribute);
    file_release(file, properties);
    file_release(file, space);
}

void attribute_write_count(File *file, hid_t object, const char *name, int64_t count) {
    write_scalar(file, object, name, H5T_NATIVE_INT64, &count);
}

void attribute_write_text(File *file, hid_t object, const char *name, const char *text) {
    const hid_t type = texts_type(file);
    write_scalar(file, object, name, type, &text);
    file_release(file, type);
}

static void join(char joined[MESSAGE_BYTES], const char *path, const char *name) {
    snprintf(joined, MESSAGE_BYTES, "%s%s%s", path, *path ? "/" : "", name);
}

void attributes_write_tree(File *file, const char *path, const Summary *summary) {
    const hid_t group = file_group(file, path);
    for (const Summary *child = summary->first; child; child = child->next) {
        char below[MESSAGE_BYTES];
        switch (child->kind) {
        case SUMMARY_GROUP:
            join(below, path, child->name);
            attributes_write_tree(file, below, child);
            break;
        case SUMMARY_COUNT:
            attribute_write_count(file, group, child->name, child->count);
            break;
        case SUMMARY_REAL:
            write_scalar(file, group, child->name, H5T_NATIVE_DOUBLE, &child->real);
            break;
        case SUMMARY_TEXT:
            attribute_write_text(file, group, child->name, child->text);
            break;
        }
    }
    file_release(file, group);
}

typedef struct {
    File *file;
    Summary *summary;
} AttributeReader;

static void read_scalar(const AttributeReader *reading, hid_t attribute, hid_t type,
                        const char *name) {
    File *file = reading->file;
    if (H5Tget_class(type) == H5T_INTEGER) {
        int64_t count = 0;
        file_check(file, H5Aread(attribute, H5T_NATIVE_INT64, &count), name);
        summary_count(reading->summary, name, count);
    } else if (H5Tget_class(type) == H5T_FLOAT) {
        double real = 0;
        file_check(file, H5Aread(attribute, H5T_NATIVE_DOUBLE, &real), name);
        summary_real(reading->summary, name, real);
    } else if (H5Tis_variable_str(type) > 0) {
        summary_text(reading->summary, name,
                     texts_read_attribute(file, attribute, name, &file->arena));
    }
}

static herr_t read_attribute(hid_t object, const char *name, const H5A_info_t *facts,
                             void *context) {
    (void)facts;
    const AttributeReader *reading = context;
    const hid_t attribute = file_check(reading->file, H5Aopen(object, name, H5P_DEFAULT), name);
    const hid_t type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    if (H5Sget_simple_extent_type(space) == H5S_SCALAR)
        read_scalar(reading, attribute, type, name);
    file_release(reading->file, space);
    file_release(reading->file, type);
    file_release(reading->file, attribute);
    return 0;
}

static void read_in_order(File *file, hid_t object, H5_index_t order, Summary *summary) {
    AttributeReader reading = {file, summary};
    if (file->status == PNSIM_OK)
        file_check(file, H5Aiterate2(object, order, H5_ITER_INC, NULL, read_attribute, &reading),
                   "its attributes");
    if (file->status == PNSIM_OK)
        file->status = summary ? arena_status(summary->arena) : PNSIM_FAILED;
}

void attributes_read(File *file, hid_t object, Summary *summary) {
    read_in_order(file, object, H5_INDEX_NAME, summary);
}

static void read_group(File *file, hid_t group, Summary *summary, int depth) {
    read_in_order(file, group, file_order(file, group), summary);
    int64_t count;
    const char **names = file_members(file, group, &count);
    for (int64_t i = 0; i < count && depth < MOST_DEPTH && file->status == PNSIM_OK; i++) {
        const hid_t member = file_check(file, H5Oopen(group, names[i], H5P_DEFAULT), names[i]);
        Summary below = {.arena = summary->arena};
        if (H5Iget_type(member) == H5I_GROUP)
            read_group(file, member, &below, depth + 1);
        file_release(file, member);
        Summary *added = below.first ? summary_group(summary, names[i]) : NULL;
        if (added) {
            added->first = below.first;
            added->last = below.last;
        }
    }
}

void attributes_read_tree(File *file, const char *path, Summary *summary) {
    const hid_t group = file_group(file, path);
    read_group(file, group, summary, 0);
    file_release(file, group);
    if (file->status == PNSIM_OK)
        file->status = arena_status(summary->arena);
}
