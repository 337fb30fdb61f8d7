#include "data/readers/hdf5_failure.h"

#include <hdf5.h>
#include <string.h>

/* HDF5 has no one code for this: a layout's version, for one, fails as "cannot load". */
static herr_t note_version(unsigned depth, const H5E_error2_t *error, void *is_newer) {
    (void)depth;
    const char *text = error->desc;
    *(bool *)is_newer |= error->min_num == H5E_VERSION ||
                         (text && strncmp(text, "bad ", 4) == 0 && strstr(text, "version number"));
    return 0;
}

bool hdf5_met_newer_format(void) {
    bool is_newer = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_version, &is_newer);
    return is_newer;
}

Status hdf5_refuse_newer_format(const char *file, const char *path) {
    return INVALID("%s%s%s: needs a newer HDF5 than this build's %d.%d; build pnsim with one, or "
                   "save the data again for the older version, as h5py does by default",
                   file, path ? ":/" : "", path ? path + (*path == '/') : "", H5_VERS_MAJOR,
                   H5_VERS_MINOR);
}
