#include "record/attributes.h"

#include <stdio.h>

#include "data/readers/hdf5_conventions.h"
#include "record/heap_texts.h"
#include "record/scalar.h"
#include "record/table.h"
#include "record/texts.h"

enum { MOST_DEPTH = 8 }; /* ends the walk of a file whose links form a loop */

static void join(char joined[MESSAGE_BYTES], const char *path, const char *name) {
    snprintf(joined, MESSAGE_BYTES, "%.*s%s%s", MESSAGE_BYTES / 2, path, *path ? "/" : "", name);
}

/* A text too long for an attribute is the group's dataset of the same name. */
static const char *long_text_path(char path[MESSAGE_BYTES], hid_t group, const char *name) {
    char owner[MESSAGE_BYTES] = "/";
    H5Iget_name(group, owner, sizeof owner);
    join(path, owner + 1, name);
    return path;
}

void attribute_write_text(File *file, hid_t group, const char *name, const char *text) {
    char path[MESSAGE_BYTES];
    if (!scalar_write_text(file, group, name, text) && file_is_ready(file))
        table_save_texts(file, long_text_path(path, group, name), (TextList){&text, 1});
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
            scalar_write_count(file, group, child->name, child->count);
            break;
        case SUMMARY_REAL:
            scalar_write_real(file, group, child->name, child->real);
            break;
        case SUMMARY_TEXT:
            attribute_write_text(file, group, child->name, child->text);
            break;
        }
    }
    file_release(file, group);
}

static const char *read_text(File *file, hid_t attribute, hid_t stored, const char *name,
                             Arena *scratch) {
    if (H5Tis_variable_str(stored) > 0)
        return texts_read_attribute(file, attribute, name, scratch);
    const char *text = "";
    const hid_t type = file_check(file, text_type_for(stored), name);
    void *cell = arena_alloc(scratch, 1, H5Tget_size(type));
    if (file_is_ready(file) && (file->status = arena_status(scratch)) == PNSIM_OK)
        file_check(file, H5Aread(attribute, type, cell), name);
    texts_take(file, type, cell, scratch, (TextList){&text, 1});
    file_release(file, type);
    return file->status == PNSIM_OK ? text : "";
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
    } else if (H5Tget_class(type) == H5T_STRING) {
        summary_text(summary, name, read_text(file, attribute, type, name, scratch));
    }
}

static void read_long_text(File *file, hid_t group, const char *name, Summary *summary,
                           Arena *scratch) {
    char path[MESSAGE_BYTES];
    TextList texts = {0};
    if (H5Iget_type(group) == H5I_GROUP && file_has(file, long_text_path(path, group, name)))
        table_load_texts(file, path, scratch, &texts);
    if (texts.count == 1)
        summary_text(summary, name, texts.items[0]);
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
        else if (H5Sget_simple_extent_type(space) == H5S_NULL && H5Tget_class(type) == H5T_STRING)
            read_long_text(file, object, name, summary, &scratch);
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
