"""Sets and reads POSIX ACLs, which the kernel keeps as extended attributes."""
import os
import stat
import struct

import pytest

ACL = "system.posix_acl_access"
STRANGER = 54321


def share(path, kind=ACL):
    """Lets one more user read and write, as `setfacl -m u:54321:rw` does to a file of mode 600."""
    owner, user, group, mask, others = 1, 2, 4, 16, 32
    entries = [(owner, 6, -1), (user, 6, STRANGER), (group, 0, -1), (mask, 6, -1), (others, 0, -1)]
    try:
        os.setxattr(path, kind, struct.pack("<I" + "HHi" * 5, 2, *sum(entries, ())))
    except OSError:
        pytest.skip("this file system has no ACLs")


def access(path):
    facts = os.stat(path)
    return (stat.S_IMODE(facts.st_mode), facts.st_uid, facts.st_gid,
            ACL in os.listxattr(path) and os.getxattr(path, ACL))
