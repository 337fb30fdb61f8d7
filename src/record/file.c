#include "record/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

hid_t file_check(File *file, hid_t result, const char *what) {
    if (result >= 0 || file->status != PNSIM_OK)
        return result;
    if (file->draft.name && errno)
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

static hid_t begin(File *file, const char *path) {
    *file = (File){.id = H5I_INVALID_HID};
    file->path = arena_format(&file->arena, "%s", path);
    file->status = arena_status(&file->arena);
    H5Eget_auto2(H5E_DEFAULT, &file->callers_handler, &file->callers_context);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    heap_open(&file->heap);

    const hid_t access = file_check(file, H5Pcreate(H5P_FILE_ACCESS), "it");
    H5Pset_fapl_sec2(access); /* whatever HDF5_DRIVER says: heap.c reads through its descriptor */
    /* 1.8 checksums its metadata, and every reader in use knows it. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    /* No file changes once it has its name, and cluster file systems often refuse locks. */
    H5Pset_file_locking(access, false, true);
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

Status file_open(File *file, const char *path) {
    const hid_t properties = begin(file, path);
    struct stat facts;
    if (access(path, R_OK) != 0 || stat(path, &facts) != 0)
        file->status = INVALID("%s: %s", path, strerror(errno));
    else if (!S_ISREG(facts.st_mode) || (file->id = open_to_read(path, properties)) < 0)
        file->status = S_ISREG(facts.st_mode) && H5Fis_hdf5(path) > 0
                           ? INVALID("%s is truncated or damaged: HDF5 cannot open it", path)
                           : INVALID("%s is not a pnsim result: it is not an HDF5 file", path);
    file_release(file, properties);
    return file->status;
}

/* Members keep their order, and carry no times, so that equal runs give equal files. */
static hid_t group_properties(File *file, hid_t class) {
    const hid_t properties = file_check(file, H5Pcreate(class), "it");
    H5Pset_link_creation_order(properties, creation_order);
    H5Pset_attr_creation_order(properties, creation_order);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

Status file_create(File *file, const char *path) {
    const hid_t access = begin(file, path), creation = group_properties(file, H5P_FILE_CREATE);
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
    if (file->draft.name && file->status == PNSIM_OK)
        file_check(file, H5Fflush(file->id, H5F_SCOPE_GLOBAL), "it");
    if (file->id >= 0)
        file_check(file, H5Fclose(file->id), "to the end");
    if (file->draft.name && file->status == PNSIM_OK)
        file->status = publish(&file->draft);
    draft_discard(&file->draft);
    heap_close(&file->heap);
    H5Eset_auto2(H5E_DEFAULT, file->callers_handler, file->callers_context);
    arena_free(&file->arena);
    return file->status;
}

bool file_has(File *file, const char *path) {
    return file->status == PNSIM_OK && H5Lexists(file->id, path, H5P_DEFAULT) > 0;
}

hid_t file_group(File *file, const char *path) {
    if (file->status != PNSIM_OK)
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

H5_index_t file_order(File *file, hid_t group) {
    unsigned links = 0, attributes = 0;
    const hid_t properties = H5Gget_create_plist(group);
    H5Pget_link_creation_order(properties, &links);
    H5Pget_attr_creation_order(properties, &attributes);
    file_release(file, properties);
    return links & attributes & H5P_CRT_ORDER_TRACKED ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
}

typedef struct {
    Arena *arena;
    const char **names;
    int64_t count;
} Members;

static herr_t note_member(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    (void)group, (void)link;
    Members *members = context;
    members->names[members->count++] = arena_format(members->arena, "%s", name);
    return 0;
}

const char **file_members(File *file, hid_t group, int64_t *count) {
    H5G_info_t facts = {0};
    Members members = {.arena = &file->arena};
    if (file_check(file, H5Gget_info(group, &facts), "a group") >= 0 &&
        ARENA_NEW(&file->arena, members.names, (int64_t)facts.nlinks) == PNSIM_OK)
        file_check(
            file,
            H5Literate(group, file_order(file, group), H5_ITER_INC, NULL, note_member, &members),
            "a group");
    if (file->status == PNSIM_OK)
        file->status = arena_status(&file->arena);
    *count = file->status == PNSIM_OK ? members.count : 0;
    return members.names;
}
