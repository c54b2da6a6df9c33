"""A setting of the C library's allocator that makes training on a CPU faster."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # the names that `mallopt` has for its options


def keep_freed_memory() -> None:
    """Every step frees and allocates the same large tensors. By default, glibc hands each back to
    the kernel, which then has to clear its pages again. Other C libraries are left as they are.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_MAX, 0)
        mallopt(_TRIM_THRESHOLD, 2**31 - 1)
