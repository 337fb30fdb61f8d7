#include "record/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

enum {
    MOST_HEADER_ATTRIBUTES = 65535,  /* HDF5's own limit */
    CACHED_METADATA_BYTES = 1 << 18, /* as stored; it takes many times that in memory */
    WORKING_BYTES = 6 << 20, /* for a chunk, its filtered and converted copies, and headers */
};

/* HDF5 can crash when an allocation fails, so it is called only while this much is free. */
static bool has_working_memory(void) {
    void *room =
        mmap(NULL, WORKING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, WORKING_BYTES) == 0;
}

static Status out_of_memory(const File *file) {
    return FAILED("out of memory: HDF5 has too little to work on %s", file->path);
}

bool file_is_ready(File *file) {
    if (file->status == PNSIM_OK && !has_working_memory())
        file->status = out_of_memory(file);
    errno = 0;
    return file->status == PNSIM_OK;
}

static void silence_hdf5(void) {
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

/* HDF5 leaks what it failed to load, and would complain at exit of an "infinite loop". */
static void silence_hdf5_at_exit(void) {
    static bool is_arranged;
    is_arranged = is_arranged || atexit(silence_hdf5) == 0;
}

hid_t file_check(File *file, hid_t result, const char *what) {
    if (result >= 0 || file->status != PNSIM_OK)
        return result;
    if (errno == ENOMEM)
        file->status = out_of_memory(file);
    else if (file->draft.name && errno)
        file->status = FAILED("cannot write %s: %s", file->path, strerror(errno));
    else if (file->draft.name)
        file->status = FAILED("cannot write %s: HDF5 refused %s", file->path, what);
    else
        file->status = INVALID("%s is damaged: cannot read %s", file->path, what);
    return result;
}

void file_release(File *file, hid_t object) {
    if (object >= 0)
        file_check(file, H5Idec_ref(object), "to the end");
}

static Status begin(File *file, const char *path) {
    *file = (File){.id = H5I_INVALID_HID};
    file->path = arena_format(&file->arena, "%s", path);
    file->status = arena_status(&file->arena);
    if (!file_is_ready(file))
        return file->status;
    file->has_begun = true;
    H5Eget_auto2(H5E_DEFAULT, &file->callers_handler, &file->callers_context);
    silence_hdf5();
    heap_open(&file->heap);
    return PNSIM_OK;
}

static hid_t access_properties(File *file) {
    const hid_t access = file_check(file, H5Pcreate(H5P_FILE_ACCESS), "it");
    H5Pset_fapl_sec2(access); /* whatever HDF5_DRIVER says: heap.c reads through its descriptor */
    /* The format of 1.10 is the first with checksums on the index of a dataset's chunks. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    /* No file changes once it has its name, and cluster file systems often refuse locks. */
    H5Pset_file_locking(access, false, true);
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    H5Pget_mdc_config(access, &cache);
    cache.initial_size = cache.min_size = CACHED_METADATA_BYTES;
    H5Pset_mdc_config(access, &cache);
    return access;
}

/* A calling program may have the file open, and HDF5 then insists on the same locking. */
static hid_t open_to_read(const char *path, hid_t access) {
    const hid_t id = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (id >= 0)
        return id;
    H5Pset_file_locking(access, true, true);
    return H5Fopen(path, H5F_ACC_RDONLY, access);
}

static Status refuse(const File *file, const struct stat *facts) {
    if (errno == ENOMEM)
        return out_of_memory(file);
    if (S_ISREG(facts->st_mode) && H5Fis_hdf5(file->path) > 0)
        return INVALID("%s is truncated, damaged or open for writing: HDF5 cannot open it",
                       file->path);
    return INVALID("%s is not a pnsim result: it is not an HDF5 file", file->path);
}

Status file_open(File *file, const char *path) {
    TRY(begin(file, path));
    const hid_t properties = access_properties(file);
    struct stat facts;
    if (access(path, R_OK) != 0 || stat(path, &facts) != 0)
        file->status = INVALID("%s: %s", path, strerror(errno));
    else if (!S_ISREG(facts.st_mode) || (file->id = open_to_read(path, properties)) < 0)
        file->status = refuse(file, &facts);
    file_release(file, properties);
    return file->status;
}

/* Members keep their order, and carry no times, so that equal runs give equal files. */
static hid_t group_properties(File *file, hid_t class) {
    const hid_t properties = file_check(file, H5Pcreate(class), "it");
    H5Pset_link_creation_order(properties, creation_order);
    H5Pset_attr_creation_order(properties, creation_order);
    H5Pset_obj_track_times(properties, false);
    /* Outside the group's header, h5py can fail to overwrite attributes that keep their order. */
    H5Pset_attr_phase_change(properties, MOST_HEADER_ATTRIBUTES, 0);
    return properties;
}

Status file_create(File *file, const char *path) {
    TRY(begin(file, path));
    const hid_t access = access_properties(file),
                creation = group_properties(file, H5P_FILE_CREATE);
    if (file->status == PNSIM_OK)
        file->status = draft_begin(&file->draft, file->path, &file->arena);
    errno = 0;
    if (file->status == PNSIM_OK)
        file->id =
            file_check(file, H5Fcreate(file->draft.name, H5F_ACC_TRUNC, creation, access), "it");
    file_release(file, creation);
    file_release(file, access);
    errno = 0;
    return file->status;
}

static Status publish(Draft *draft) {
    TRY(draft_sync(draft));
    return draft_publish(draft);
}

Status file_close(File *file, Status status) {
    if (file->status == PNSIM_OK)
        file->status = status;
    /* On a full disk, closing alone can report success. */
    if (file->draft.name && file_is_ready(file))
        file_check(file, H5Fflush(file->id, H5F_SCOPE_GLOBAL), "it");
    if (file->id >= 0)
        file_check(file, H5Fclose(file->id), "to the end");
    if (file->draft.name && file->status == PNSIM_OK)
        file->status = publish(&file->draft);
    draft_discard(&file->draft);
    heap_close(&file->heap);
    if (file->has_begun && file->status != PNSIM_OK)
        silence_hdf5_at_exit();
    if (file->has_begun)
        H5Eset_auto2(H5E_DEFAULT, file->callers_handler, file->callers_context);
    arena_free(&file->arena);
    return file->status;
}

/* Name by name, since HDF5 reports a missing group on the way just as it does a damaged one. */
bool file_has(File *file, const char *path) {
    if (!file_is_ready(file))
        return false;
    char part[MESSAGE_BYTES];
    for (const char *end = path; *end; end += *end == '/') {
        end += strcspn(end, "/");
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        if (file_check(file, H5Lexists(file->id, part, H5P_DEFAULT), path) <= 0)
            return false;
    }
    return true;
}

hid_t file_group(File *file, const char *path) {
    if (!file_is_ready(file))
        return H5I_INVALID_HID;
    if (!file->draft.name || !*path || file_has(file, path))
        return file_check(file, H5Gopen2(file->id, *path ? path : "/", H5P_DEFAULT), path);
    file_make_groups_above(file, path);
    const hid_t properties = group_properties(file, H5P_GROUP_CREATE);
    const hid_t group =
        file_check(file, H5Gcreate2(file->id, path, H5P_DEFAULT, properties, H5P_DEFAULT), path);
    file_release(file, properties);
    return group;
}

void file_make_groups_above(File *file, const char *path) {
    const char *slash = strrchr(path, '/');
    char parent[MESSAGE_BYTES];
    snprintf(parent, sizeof parent, "%.*s", slash ? (int)(slash - path) : 0, path);
    file_release(file, file_group(file, parent));
}

/* HDF5 crashes while it sorts the names of a damaged group, so they are sorted here. */
typedef struct {
    const char *name;
    int64_t order; /* of creation; 0 in a group that does not track it */
} Entry;

typedef struct {
    Arena *arena;
    Entry *entries;
    int64_t count, room;
} Listing;

static herr_t list(Listing *listing, const char *name, int64_t order) {
    if (ARENA_RESERVE(listing->arena, listing->entries, listing->room, listing->count + 1) !=
        PNSIM_OK)
        return -1;
    listing->entries[listing->count++] = (Entry){arena_format(listing->arena, "%s", name), order};
    return listing->arena->exhausted ? -1 : 0;
}

static herr_t list_member(hid_t group, const char *name, const H5L_info_t *link, void *listing) {
    (void)group;
    return list(listing, name, link->corder_valid ? link->corder : 0);
}

static herr_t list_attribute(hid_t object, const char *name, const H5A_info_t *facts,
                             void *listing) {
    (void)object;
    return list(listing, name, facts->corder_valid ? facts->corder : 0);
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return a->order == b->order ? strcmp(a->name, b->name) : a->order < b->order ? -1 : 1;
}

static TextList names_in_order(File *file, const Listing *listing) {
    TextList names = {0};
    if (file->status == PNSIM_OK && listing->count > 0)
        file->status = ARENA_NEW(listing->arena, names.items, listing->count);
    if (!names.items)
        return names;
    qsort(listing->entries, (size_t)listing->count, sizeof(Entry), compare_entries);
    for (; names.count < listing->count; names.count++)
        names.items[names.count] = listing->entries[names.count].name;
    return names;
}

TextList file_members(File *file, hid_t group, Arena *arena) {
    Listing listing = {.arena = arena};
    if (!file_is_ready(file))
        return (TextList){0};
    const herr_t result =
        H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_member, &listing);
    file->status = arena_status(arena);
    file_check(file, result, "a group");
    return names_in_order(file, &listing);
}

TextList file_attributes(File *file, hid_t object, Arena *arena) {
    Listing listing = {.arena = arena};
    if (!file_is_ready(file))
        return (TextList){0};
    const herr_t result =
        H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_attribute, &listing);
    file->status = arena_status(arena);
    file_check(file, result, "its attributes");
    return names_in_order(file, &listing);
}
