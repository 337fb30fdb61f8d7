#include "record/attributes.h"

#include <stdio.h>

#include "record/texts.h"

enum { MOST_DEPTH = 8 }; /* ends the walk of a file whose links form a loop */

static void write_scalar(File *file, hid_t object, const char *name, hid_t type,
                         const void *value) {
    if (!file_is_ready(file))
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
    const hid_t type = texts_type(file, H5T_VARIABLE);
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

static void read_scalar(File *file, hid_t attribute, hid_t type, const char *name, Summary *summary,
                        Arena *scratch) {
    if (H5Tget_class(type) == H5T_INTEGER) {
        int64_t count = 0;
        file_check(file, H5Aread(attribute, H5T_NATIVE_INT64, &count), name);
        summary_count(summary, name, count);
    } else if (H5Tget_class(type) == H5T_FLOAT) {
        double real = 0;
        file_check(file, H5Aread(attribute, H5T_NATIVE_DOUBLE, &real), name);
        summary_real(summary, name, real);
    } else if (H5Tis_variable_str(type) > 0) {
        summary_text(summary, name, texts_read_attribute(file, attribute, name, scratch));
    }
}

void attributes_read(File *file, hid_t object, Summary *summary) {
    Arena scratch = {0};
    const TextList names = file_attributes(file, object, &scratch);
    for (int64_t i = 0; i < names.count && file_is_ready(file); i++) {
        const char *name = names.items[i];
        const hid_t attribute = file_check(file, H5Aopen(object, name, H5P_DEFAULT), name);
        const hid_t type = file_check(file, H5Aget_type(attribute), name);
        const hid_t space = file_check(file, H5Aget_space(attribute), name);
        if (H5Sget_simple_extent_type(space) == H5S_SCALAR)
            read_scalar(file, attribute, type, name, summary, &scratch);
        file_release(file, space);
        file_release(file, type);
        file_release(file, attribute);
    }
    arena_free(&scratch);
    if (file->status == PNSIM_OK)
        file->status = summary ? arena_status(summary->arena) : PNSIM_FAILED;
}

static void read_group(File *file, hid_t group, Summary *summary, int depth) {
    attributes_read(file, group, summary);
    const TextList names = file_members(file, group, &file->arena);
    for (int64_t i = 0; i < names.count && depth < MOST_DEPTH && file_is_ready(file); i++) {
        const char *name = names.items[i];
        const hid_t member = file_check(file, H5Oopen(group, name, H5P_DEFAULT), name);
        Summary below = {.arena = summary->arena};
        if (H5Iget_type(member) == H5I_GROUP)
            read_group(file, member, &below, depth + 1);
        file_release(file, member);
        Summary *added = below.first ? summary_group(summary, name) : NULL;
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
