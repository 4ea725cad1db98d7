/* When preloaded, hides from dlsym every function that glibc has gained since release 2.17. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#else
#define FIRST_VERSION "GLIBC_2.17"
#endif

static const char *const old_versions[] = {
    "GLIBC_2.2.5", "GLIBC_2.2.6", "GLIBC_2.3",  "GLIBC_2.3.2", "GLIBC_2.3.3", "GLIBC_2.3.4", "GLIBC_2.4",
    "GLIBC_2.5",   "GLIBC_2.6",   "GLIBC_2.7",  "GLIBC_2.8",   "GLIBC_2.9",   "GLIBC_2.10",  "GLIBC_2.11",
    "GLIBC_2.12",  "GLIBC_2.13",  "GLIBC_2.14", "GLIBC_2.15",  "GLIBC_2.16",  "GLIBC_2.17",
};

static long old_kernel(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_statx || number == SYS_memfd_create || number == SYS_getrandom || number == SYS_membarrier) {
        errno = ENOSYS;
        return -1;
    }
    return syscall(number, a, b, c, d, e, f);
}

void *dlsym(void *handle, const char *name) {
    if (strcmp(name, "syscall") == 0 && getenv("OLD_KERNEL") != NULL) {
        return old_kernel;
    }
    void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", FIRST_VERSION);
    void *found = real(handle, name);
    Dl_info origin;
    if (found == NULL || !dladdr(found, &origin) || strstr(origin.dli_fname, "/libc.so") == NULL) {
        return found;
    }
    for (size_t index = 0; index < sizeof old_versions / sizeof *old_versions; index++) {
        if (dlvsym(handle, name, old_versions[index]) != NULL) {
            return found;
        }
    }
    return NULL;
}
