/*
 * UCX divides a message among links by the speed that each device reports, and a veth reports 10 Gbit/s however it is
 * shaped. If the environment has MEGABITS_<device>, this answers with that speed instead, as a real adapter would.
 */
#include "ucx_peer.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

static void correct_speed(const struct ifreq *device)
{
    char variable[sizeof("MEGABITS_") + IFNAMSIZ];
    snprintf(variable, sizeof(variable), "MEGABITS_%.*s", IFNAMSIZ, device->ifr_name);
    const char *megabits = getenv(variable);
    struct ethtool_cmd *answer = (struct ethtool_cmd *)device->ifr_data;
    if (megabits != NULL && answer->cmd == ETHTOOL_GSET) {
        ethtool_cmd_speed_set(answer, atoi(megabits));
    }
}

/* UCX's libraries find this before the C library's. */
int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    int result = syscall(SYS_ioctl, descriptor, request, argument);
    if (result == 0 && request == SIOCETHTOOL) {
        correct_speed(argument);
    }
    return result;
}
