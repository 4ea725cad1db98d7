/* Opens a worker, and serves it and standard input until that ends. */
#include "peer.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Some of UCX's timers run only inside a progress call. */
enum { LONGEST_SLEEP_MILLISECONDS = 10 };

ucp_context_h context;
ucp_worker_h worker;

static struct command *waiting;

void wait_until(struct command *command, bool (*attempt)(struct command *))
{
    struct command **end = &waiting;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    command->attempt = attempt;
    *end = command;
}

static bool attempt_waiting(void)
{
    bool any = false;
    for (struct command **link = &waiting; *link != NULL;) {
        struct command *next = (*link)->next;
        if ((*link)->attempt(*link)) {
            *link = next;
            any = true;
        } else {
            link = &(*link)->next;
        }
    }
    return any;
}

static void dispatch(char *line)
{
    const struct verb *tables[] = {connection_verbs, message_verbs, active_verbs, memory_verbs};
    struct command *command = allocate(sizeof(*command));
    command->number = strtoull(strtok(line, " "), NULL, 10);
    const char *name = next_word();
    if (strcmp(name, "version") == 0) {
        answer_with(command, UCS_OK, "%s", ucp_get_version_string());
        return;
    }
    for (size_t i = 0; i < sizeof(tables) / sizeof(*tables); i++) {
        for (const struct verb *verb = tables[i]; verb->name != NULL; verb++) {
            if (strcmp(name, verb->name) == 0) {
                verb->start(command);
                return;
            }
        }
    }
    die("unknown command %s", name);
}

static void read_commands(void)
{
    static char input[1 << 16];
    static size_t filled;
    ssize_t count = read(STDIN_FILENO, input + filled, sizeof(input) - filled);
    if (count <= 0) {
        _exit(count == 0 && filled == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    filled += count;
    char *line = input;
    for (char *end; (end = memchr(line, '\n', input + filled - line)) != NULL; line = end + 1) {
        *end = '\0';
        dispatch(line);
    }
    filled -= line - input;
    memmove(input, line, filled);
}

static void open_worker(void)
{
    ucp_params_t wanted = {
        .field_mask = UCP_PARAM_FIELD_FEATURES,
        .features = UCP_FEATURE_TAG | UCP_FEATURE_AM | UCP_FEATURE_STREAM | UCP_FEATURE_RMA | UCP_FEATURE_AMO32
                    | UCP_FEATURE_AMO64 | UCP_FEATURE_WAKEUP,
    };
    require(ucp_init(&wanted, NULL, &context), "ucp_init");
    ucp_worker_params_t parameters = {.field_mask = UCP_WORKER_PARAM_FIELD_CLIENT_ID, .client_id = getpid()};
    require(ucp_worker_create(context, &parameters, &worker), "ucp_worker_create");
}

int main(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    open_worker();
    struct pollfd sources[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.events = POLLIN}};
    require(ucp_worker_get_efd(worker, &sources[1].fd), "ucp_worker_get_efd");
    for (;;) {
        bool busy = ucp_worker_progress(worker) != 0;
        busy |= attempt_waiting();
        busy = busy || ucp_worker_arm(worker) != UCS_OK;
        if (poll(sources, 2, busy ? 0 : LONGEST_SLEEP_MILLISECONDS) < 0 && errno != EINTR) {
            die("poll: %s", strerror(errno));
        }
        if (sources[0].revents != 0) {
            read_commands();
        }
    }
}
