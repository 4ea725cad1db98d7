/* deny CALL COMMAND...: runs a command for which one system call fails with EPERM, as in a strict container. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int number(const char *name) {
    if (strcmp(name, "membarrier") == 0) return SYS_membarrier;
    if (strcmp(name, "memfd_create") == 0) return SYS_memfd_create;
    if (strcmp(name, "process_vm_readv") == 0) return SYS_process_vm_readv;
    if (strcmp(name, "process_vm_writev") == 0) return SYS_process_vm_writev;
    return -1;
}

int main(int count, char **arguments) {
    if (count < 3 || number(arguments[1]) < 0) {
        fputs("usage: deny CALL COMMAND...\n", stderr);
        return 2;
    }
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number(arguments[1]), 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof rules[0], rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0) {
        execvp(arguments[2], arguments + 2);
    }
    perror("deny");
    return 1;
}
