#include "record/texts.h"

#include <stdlib.h>

#include "base/hash.h"

hid_t texts_type(File *file, size_t bytes) {
    const hid_t type = file_check(file, H5Tcopy(H5T_C_S1), "text");
    H5Tset_size(type, bytes);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static uint64_t hash_texts(TextList texts) {
    uint64_t hash = 0;
    for (int64_t i = 0; i < texts.count; i++)
        hash = hash_text(hash, texts.items[i]);
    return hash;
}

/*
 * An attribute's heap id lies in a header that HDF5 does check, so it changes only when a user sets
 * the attribute anew. It is part of the place: the user's text then has no checksum to fail.
 */
static uint64_t attribute_place(File *file, hid_t attribute, const char *name, HeapId *id) {
    char owner[MESSAGE_BYTES] = "";
    file_check(file, H5Aread(attribute, file->heap.id_type, id), name);
    H5Iget_name(attribute, owner, sizeof owner);
    return hash_bytes(hash_text(hash_text(0, owner), name), id, sizeof *id);
}

static void note(File *file, uint64_t place, TextList texts) {
    const int64_t count = file->checksum_count;
    const bool is_full = (count & (count - 1)) == 0;
    if (file->status == PNSIM_OK && is_full)
        file->status = ARENA_RESIZE(&file->arena, file->checksums, 2 * count + 1);
    if (file->status == PNSIM_OK)
        file->checksums[file->checksum_count++] = (TextChecksum){place, hash_texts(texts)};
}

void texts_note_attribute(File *file, hid_t attribute, const char *name, const char *text) {
    HeapId id = {0};
    note(file, attribute_place(file, attribute, name, &id), (TextList){&text, 1});
}

void texts_note_dataset(File *file, const char *path, TextList texts) {
    note(file, hash_text(0, path), texts);
}

static int compare_places(const void *left, const void *right) {
    const TextChecksum *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

void texts_sort_checksums(File *file) {
    qsort(file->checksums, (size_t)file->checksum_count, sizeof *file->checksums, compare_places);
}

static void fetch(File *file, uint64_t place, const char *what, const HeapId *ids, Arena *arena,
                  TextList texts) {
    for (int64_t i = 0; i < texts.count && file->status == PNSIM_OK; i++) {
        texts.items[i] = heap_read(&file->heap, file->id, &ids[i], arena);
        file->status = arena_status(arena);
        file_check(file, texts.items[i] ? 0 : -1, what);
    }
    if (file->status != PNSIM_OK || file->checksum_count == 0)
        return;
    const TextChecksum *stored =
        bsearch(&(TextChecksum){.place = place}, file->checksums, (size_t)file->checksum_count,
                sizeof *stored, compare_places);
    if (stored && stored->hash != hash_texts(texts))
        file->status =
            INVALID("%s is damaged: the text of %s does not match its checksum", file->path, what);
}

const char *texts_read_attribute(File *file, hid_t attribute, const char *name, Arena *arena) {
    HeapId id = {0};
    const char *text = "";
    fetch(file, attribute_place(file, attribute, name, &id), name, &id, arena,
          (TextList){&text, 1});
    return file->status == PNSIM_OK ? text : "";
}

TextList texts_read_dataset(File *file, hid_t dataset, const char *path, int64_t count,
                            Arena *arena) {
    Arena scratch = {0};
    HeapId *ids = NULL;
    TextList texts = {.count = count};
    if (file->status == PNSIM_OK)
        file->status = ARENA_NEW(&scratch, ids, count);
    if (file->status == PNSIM_OK)
        file->status = ARENA_NEW(arena, texts.items, count);
    if (file->status == PNSIM_OK && count > 0)
        file_check(file, H5Dread(dataset, file->heap.id_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, ids),
                   path);
    fetch(file, hash_text(0, path), path, ids, arena, texts);
    arena_free(&scratch);
    return file->status == PNSIM_OK ? texts : (TextList){0};
}
