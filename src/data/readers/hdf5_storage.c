#include "data/readers/hdf5_storage.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { VIRTUAL_MOST_DEPTH = 4 };

typedef struct {
    const char *name;
    const ValueConventions *packing;
    Storage *storage;
} Check;

static hid_t lockless_access(void) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    return access;
}

hid_t storage_open_file(const char *path) {
    const hid_t access = lockless_access();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    /* A calling program may have the file open, and HDF5 then insists on the same locking. */
    return file >= 0 ? file : H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
}

/* The path may lead through links to other files. `on_link`, if not NULL, hears of each. */
static hid_t open_dataset(hid_t file, const char *path, H5L_elink_traverse_t on_link,
                          void *context) {
    const hid_t access = lockless_access(), links = H5Pcreate(H5P_LINK_ACCESS);
    H5Pset_elink_fapl(links, access);
    H5Pset_elink_cb(links, on_link, context);
    /* Where H5Dopen2 fails with these settings, HDF5 1.10 leaks them and crashes at exit. */
    const hid_t object = H5Oopen(file, path, links);
    H5Pclose(links);
    H5Pclose(access);
    if (object < 0 || H5Iget_type(object) == H5I_DATASET)
        return object;
    H5Oclose(object);
    return H5I_INVALID_HID;
}

hid_t storage_open_dataset(hid_t file, const char *path) {
    return open_dataset(file, path, NULL, NULL);
}

static void note_filters(hid_t layout, Storage *storage) {
    for (int i = 0; i < H5Pget_nfilters(layout); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(layout, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            snprintf(storage->absent_filter, sizeof storage->absent_filter, "%d (%s)", filter,
                     *name ? name : "unnamed");
    }
}

/* With the settings that HDF5 will use. In 1.10 they take a lock, whatever the dataset's file did.
 */
static hid_t open_for(hid_t dataset, const char *path) {
    const hid_t own = H5Iget_file_id(dataset), access = H5Fget_access_plist(own);
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    H5Fclose(own);
    return file;
}

static hid_t open_in(hid_t dataset, const char *folder, size_t length, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s/%s", (int)length, folder, name);
    return open_for(dataset, path);
}

/* Looks where HDF5 does: at an absolute path, in HDF5_VDS_PREFIX, beside the dataset, and here. */
static hid_t open_source(hid_t dataset, const char *name) {
    if (strcmp(name, ".") == 0)
        return H5Iget_file_id(dataset);
    hid_t file = *name == '/' ? open_for(dataset, name) : H5I_INVALID_HID;
    name = *name == '/' ? strrchr(name, '/') + 1 : name;
    char folders[PATH_MAX] = "", own[PATH_MAX] = "", real[PATH_MAX];
    const hid_t access = H5Dget_access_plist(dataset);
    H5Pget_virtual_prefix(access, folders, sizeof folders);
    H5Pclose(access);
    H5Fget_name(dataset, own, sizeof own);
    const char *lists[] = {getenv("HDF5_VDS_PREFIX"), folders};
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const char *at = lists[i]; file < 0 && at && *at; at += *at == ':') {
            file = open_in(dataset, at, strcspn(at, ":"), name);
            at += strcspn(at, ":");
        }
    if (file < 0 && strrchr(own, '/'))
        file = open_in(dataset, own, (size_t)(strrchr(own, '/') - own), name);
    if (file < 0)
        file = open_for(dataset, name);
    if (file < 0 && realpath(own, real))
        file = open_in(dataset, real, (size_t)(strrchr(real, '/') - real), name);
    return file;
}

static Status check_dataset(const Check *check, hid_t dataset, int depth);

static Status check_source(const Check *check, hid_t dataset, hid_t layout, size_t index,
                           int depth) {
    char name[PATH_MAX] = "", path[PATH_MAX] = "";
    H5Pget_virtual_filename(layout, index, name, sizeof name);
    H5Pget_virtual_dsetname(layout, index, path, sizeof path);
    if (strchr(name, '%') ||
        strchr(path, '%')) /* a pattern, which ends at the last file there is */
        return PNSIM_OK;
    const hid_t file = open_source(dataset, name);
    if (file < 0)
        return INVALID("%s: is a virtual dataset, and its source file %s is missing or cannot be "
                       "opened; where locks fail, set HDF5_USE_FILE_LOCKING=FALSE",
                       check->name, name);
    const hid_t source = H5Dopen2(file, path, H5P_DEFAULT);
    const Status status =
        source >= 0 ? check_dataset(check, source, depth + 1)
                    : INVALID("%s: is a virtual dataset, and its source file %s has no dataset %s",
                              check->name, name, path);
    H5Dclose(source);
    H5Fclose(file);
    return status;
}

/* A selection without a limit has no count. */
static double cells_and_close(hid_t space) {
    const hssize_t cells = H5Sget_select_npoints(space);
    H5Sclose(space);
    return cells < 0 ? INFINITY : (double)cells;
}

static Status check_virtual(const Check *check, hid_t dataset, hid_t layout, int depth) {
    if (depth == VIRTUAL_MOST_DEPTH)
        return INVALID("%s: has virtual datasets nested deeper than the limit of %d", check->name,
                       VIRTUAL_MOST_DEPTH);
    size_t count = 0;
    double unmapped = cells_and_close(H5Dget_space(dataset)), fill = 0;
    H5Pget_virtual_count(layout, &count);
    for (size_t index = 0; index < count; index++) {
        TRY(check_source(check, dataset, layout, index, depth));
        unmapped -= cells_and_close(H5Pget_virtual_vspace(layout, index));
    }
    H5Pget_fill_value(layout, H5T_NATIVE_DOUBLE, &fill);
    packing_undo(check->packing, &fill, 1);
    if (unmapped > 0 && !isnan(fill))
        return INVALID(
            "%s: is a virtual dataset, and %.0f of its cells have no source; a fill value "
            "of NaN would mark them as missing",
            check->name, unmapped);
    return PNSIM_OK;
}

static Status check_dataset(const Check *check, hid_t dataset, int depth) {
    const hid_t layout = H5Dget_create_plist(dataset);
    note_filters(layout, check->storage);
    const Status status = H5Pget_layout(layout) == H5D_VIRTUAL
                              ? check_virtual(check, dataset, layout, depth)
                              : PNSIM_OK;
    H5Pclose(layout);
    return status;
}

Status storage_check(hid_t dataset, const char *name, const ValueConventions *packing,
                     Storage *storage) {
    return check_dataset(&(Check){name, packing, storage}, dataset, 0);
}

/* It goes on past whatever is missing, since the other files can still be lost. */
typedef struct {
    FileHandler take;
    void *context;
    Status status;
    int depth;
    bool is_too_deep; /* the reader refuses such a dataset, which may well be a loop */
} FileSearch;

static void found(FileSearch *search, const char *path) {
    if (search->status == PNSIM_OK)
        search->status = search->take(search->context, path);
}

static void found_file_of(FileSearch *search, hid_t object) {
    char path[PATH_MAX];
    if (H5Fget_name(object, path, sizeof path) > 0)
        found(search, path);
}

// NOLINTBEGIN(readability-non-const-parameter): HDF5 sets the type.
static herr_t found_link(const char *file, const char *group, const char *next_file,
                         const char *next_path, unsigned *flags, hid_t access, void *search) {
    (void)group, (void)next_file, (void)next_path, (void)flags, (void)access;
    found(search, file);
    return 0;
}
// NOLINTEND(readability-non-const-parameter)

static void search_raw_files(FileSearch *search, hid_t dataset, hid_t layout) {
    char folder[PATH_MAX] = "", name[PATH_MAX] = "", path[2 * PATH_MAX];
    const hid_t access = H5Dget_access_plist(dataset);
    H5Pget_efile_prefix(access, folder, sizeof folder);
    H5Pclose(access);
    for (int i = 0; i < H5Pget_external_count(layout); i++) {
        H5Pget_external(layout, (unsigned)i, sizeof name - 1, name, NULL, NULL);
        snprintf(path, sizeof path, "%s/%s", *folder ? folder : ".", name);
        found(search, *name == '/' ? name : path);
    }
}

/* In the name of a source, %b stands for the number of a block and %% for %. True if it has %b. */
static bool expand(const char *pattern, int64_t block, char name[PATH_MAX]) {
    enum { NUMBER_BYTES = 21 };
    bool has_block = false;
    char *end = name;
    for (; *pattern && end < name + PATH_MAX - NUMBER_BYTES; pattern++) {
        const bool is_escape = pattern[0] == '%' && pattern[1];
        pattern += is_escape;
        if (is_escape && *pattern == 'b') {
            end += snprintf(end, NUMBER_BYTES, "%lld", (long long)block);
            has_block = true;
        } else {
            *end++ = *pattern;
        }
    }
    *end = '\0';
    return has_block;
}

static bool search_dataset(FileSearch *search, hid_t file, const char *path);

static void search_source(FileSearch *search, hid_t dataset, hid_t layout, size_t index) {
    char names[PATH_MAX] = "", paths[PATH_MAX] = "", name[PATH_MAX], path[PATH_MAX];
    H5Pget_virtual_filename(layout, index, names, sizeof names);
    H5Pget_virtual_dsetname(layout, index, paths, sizeof paths);
    bool goes_on = true;
    for (int64_t block = 0; goes_on; block++) {
        const bool has_files = expand(names, block, name), has_paths = expand(paths, block, path);
        const hid_t file = open_source(dataset, name);
        goes_on = file >= 0 && search_dataset(search, file, path) && (has_files || has_paths);
        H5Fclose(file);
    }
}

/* False if there is no such dataset. */
static bool search_dataset(FileSearch *search, hid_t file, const char *path) {
    found_file_of(search, file);
    const hid_t dataset = open_dataset(file, path, found_link, search);
    if (dataset < 0)
        return false;
    found_file_of(search, dataset);
    const hid_t layout = H5Dget_create_plist(dataset);
    search_raw_files(search, dataset, layout);
    size_t sources = 0;
    H5Pget_virtual_count(layout, &sources);
    search->is_too_deep |= ++search->depth > VIRTUAL_MOST_DEPTH && sources > 0;
    for (size_t index = 0; index < sources && !search->is_too_deep; index++)
        search_source(search, dataset, layout, index);
    search->depth--;
    H5Pclose(layout);
    H5Dclose(dataset);
    return true;
}

static herr_t search_member(hid_t root, const char *path, const H5L_info_t *link, void *search) {
    if (link->type == H5L_TYPE_HARD)
        search_dataset(search, root, path);
    return 0;
}

Status storage_list_files(const char *file, const char *path, FileHandler take, void *context) {
    FileSearch search = {.take = take, .context = context};
    struct stat facts;
    if (stat(file, &facts) != 0 || !S_ISREG(facts.st_mode)) /* a pipe can be read only once */
        return PNSIM_OK;
    H5E_BEGIN_TRY {
        const hid_t id = storage_open_file(file);
        if (*path)
            search_dataset(&search, id, path);
        else
            H5Lvisit(id, H5_INDEX_NAME, H5_ITER_NATIVE, search_member, &search);
        H5Fclose(id);
    }
    H5E_END_TRY;
    return search.status;
}
