#include "record/access.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char acl_name[] = "system.posix_acl_access";

enum { MOST_ACL_BYTES = 1 << 16 }; /* the kernel's limit on any extended attribute */

mode_t access_at_first(const char *model) {
    return access(model, F_OK) == 0 ? S_IRUSR | S_IWUSR : 0666;
}

static bool has_no_acl(void) {
    return errno == ENODATA || errno == ENOTSUP;
}

/* Returns the bits of the model's mode that are then safe to give. */
static mode_t copy_acl(int descriptor, const char *model, mode_t mode, bool keeps_group) {
    char acl[MOST_ACL_BYTES];
    const ssize_t bytes = getxattr(model, acl_name, acl, sizeof acl);
    /* With an ACL, the group's bits are its mask, and the others' bits may have exceptions. */
    if (bytes >= 0 || !has_no_acl())
        return bytes >= 0 && keeps_group && fsetxattr(descriptor, acl_name, acl, bytes, 0) == 0
                   ? mode
                   : mode & S_IRWXU;
    /* The new file may have inherited an ACL from its folder. */
    if (fremovexattr(descriptor, acl_name) != 0 && !has_no_acl())
        return mode & S_IRWXU;
    /* The members of a group that is not kept now count among the others. */
    return keeps_group ? mode : mode & (S_IRWXU | (mode & S_IRWXG) >> 3);
}

void access_copy(int descriptor, const char *model, mode_t also) {
    struct stat old, own;
    if (stat(model, &old) != 0 || fstat(descriptor, &own) != 0)
        return;
    const bool keeps_group = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                             fchown(descriptor, (uid_t)-1, old.st_gid) == 0;
    const mode_t mode = copy_acl(descriptor, model, old.st_mode & 0777, keeps_group);
    const mode_t entering = S_ISDIR(own.st_mode) ? (mode & 0444) >> 2 : 0; /* for those who read */
    fchmod(descriptor, mode | entering | also); /* some file systems have no modes */
}
