#include "record/heap.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integer.h"

/* A collection and each of its objects begin with 16 bytes, of which the last 8 give a size. */
enum { HEAD_BYTES = 16, SIZE_AT = 8, ALIGNMENT = 8, MOST_INDICES = 1 << 16 };

static const char id_tag[] = "pnsim heap id", signature[] = "GCOL\1";

/* A conversion that leaves the stored bytes as they are. */
static herr_t keep_ids(hid_t from, hid_t to, H5T_cdata_t *state, size_t count, size_t stride,
                       size_t background_stride, void *values, void *background, hid_t transfer) {
    (void)count, (void)stride, (void)background_stride, (void)values, (void)background,
        (void)transfer;
    if (state->command != H5T_CONV_INIT)
        return 0;
    char *tag = H5Tget_tag(to);
    const bool is_ours = tag && strcmp(tag, id_tag) == 0;
    H5free_memory(tag);
    return is_ours && H5Tget_size(from) == sizeof(HeapId) ? 0 : -1;
}

/* HDF5 knows the conversion only while a file is open, since a program may unload the library. */
static int open_heaps;

void heap_open(Heap *heap) {
    *heap = (Heap){.id_type = H5Tcreate(H5T_OPAQUE, sizeof(HeapId))};
    H5Tset_tag(heap->id_type, id_tag);
    if (open_heaps++ > 0)
        return;
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tregister(H5T_PERS_SOFT, id_tag, text, heap->id_type, keep_ids);
    H5Tclose(text);
}

void heap_close(Heap *heap) {
    if (heap->id_type != 0 && --open_heaps == 0)
        H5Tunregister(H5T_PERS_SOFT, id_tag, H5I_INVALID_HID, H5I_INVALID_HID, keep_ids);
    if (heap->id_type > 0)
        H5Tclose(heap->id_type);
    arena_free(&heap->arena);
    *heap = (Heap){0};
}

static uint64_t little_endian(const unsigned char *bytes, int count) {
    uint64_t number = 0;
    while (count-- > 0)
        number = number << 8 | bytes[count];
    return number;
}

/* The objects must fill the collection exactly. Index 0 is the free space at its end. */
static bool find_objects(Heap *heap, int64_t bytes) {
    for (int64_t at = HEAD_BYTES; at + HEAD_BYTES <= bytes;) {
        const uint64_t index = little_endian(heap->bytes + at, 2), left = bytes - at;
        const uint64_t size = little_endian(heap->bytes + at + SIZE_AT, 8);
        if (index == 0)
            return size == left;
        if (size > left - HEAD_BYTES)
            return false;
        for (; heap->indices <= (int64_t)index; heap->indices++)
            heap->starts[heap->indices] = 0;
        if (heap->starts[index])
            return false;
        heap->starts[index] = at;
        at += HEAD_BYTES + round_up((int64_t)size, ALIGNMENT);
    }
    return true;
}

/* Through HDF5's own descriptor, since a running job may have given the name to another file. */
static bool load(Heap *heap, hid_t file, uint64_t address) {
    int *descriptor = NULL;
    struct stat facts;
    hsize_t user_block = 0;
    const hid_t properties = H5Fget_create_plist(file);
    H5Pget_userblock(properties, &user_block);
    H5Pclose(properties);
    if (H5Fget_vfd_handle(file, H5P_DEFAULT, (void **)&descriptor) < 0 ||
        fstat(*descriptor, &facts) != 0 || address > (uint64_t)facts.st_size)
        return false;

    const off_t start = (off_t)(user_block + address);
    unsigned char head[HEAD_BYTES];
    if (pread(*descriptor, head, sizeof head, start) != sizeof head ||
        memcmp(head, signature, strlen(signature)) != 0)
        return false;
    const int64_t bytes = (int64_t)little_endian(head + SIZE_AT, 8);
    heap->indices = 0;
    return bytes > HEAD_BYTES && bytes <= facts.st_size - start && bytes % ALIGNMENT == 0 &&
           ARENA_RESIZE(&heap->arena, heap->bytes, bytes) == PNSIM_OK &&
           ARENA_RESIZE(&heap->arena, heap->starts, MOST_INDICES) == PNSIM_OK &&
           pread(*descriptor, heap->bytes, bytes, start) == bytes && find_objects(heap, bytes);
}

const char *heap_read(Heap *heap, hid_t file, const HeapId *id, Arena *arena) {
    const uint64_t address = little_endian(id->collection, sizeof id->collection);
    const uint64_t index = little_endian(id->index, sizeof id->index);
    const uint64_t length = little_endian(id->length, sizeof id->length);
    if (address == 0)
        return "";
    if (address != heap->address)
        heap->address = load(heap, file, address) ? address : 0;
    arena->exhausted |= heap->arena.exhausted;
    if (!heap->address || index >= (uint64_t)heap->indices || !heap->starts[index])
        return NULL;
    const unsigned char *object = heap->bytes + heap->starts[index];
    if (little_endian(object + SIZE_AT, 8) != length || length > INT32_MAX)
        return NULL;
    return length ? arena_format(arena, "%.*s", (int)length, object + HEAD_BYTES) : "";
}
