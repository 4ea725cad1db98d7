/*
 * Native UCX's end of a measurement. It takes the commands that PeerMain.java describes, and has the loops of
 * PollingClient and PollingServer.
 *
 * Usage: ucx_peer client|server PROCESSOR OPERATION SIZE WINDOW BATCH VARIANT...
 */
#include "ucx_peer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>

enum { POLLS_PER_CALL = 64 };

static const struct {
    const char *name;
    uint64_t features;
} SUBJECTS[] = {[TAG] = {"tag", UCP_FEATURE_TAG},
                [REGION] = {"region", UCP_FEATURE_TAG},
                [ACTIVE] = {"ucp_am", UCP_FEATURE_AM},
                [STREAM] = {"stream", UCP_FEATURE_STREAM},
                [PUT_DATA] = {"put_data", UCP_FEATURE_RMA | UCP_FEATURE_AM},
                [PUT] = {"put", UCP_FEATURE_RMA},
                [GET] = {"get", UCP_FEATURE_RMA},
                [ADD] = {"add", UCP_FEATURE_RMA | UCP_FEATURE_AMO64},
                [FETCH_ADD] = {"fetch_add", UCP_FEATURE_RMA | UCP_FEATURE_AMO64},
                [COMPARE_SWAP] = {"compare_swap", UCP_FEATURE_RMA | UCP_FEATURE_AMO64},
                [CONNECT] = {"connect", UCP_FEATURE_TAG},
                [CANCEL] = {"cancel", UCP_FEATURE_TAG},
                [REGISTER] = {"register", UCP_FEATURE_RMA},
                [ALLOCATE] = {"allocate", UCP_FEATURE_RMA}};

enum subject subject;
bool is_ping_pong, is_serial;
size_t size;
int window, peers = 1;

ucp_context_h context;
ucp_worker_h worker;
ucp_ep_h endpoints[MOST_PEERS];
ucp_rkey_h keys[MOST_PEERS];
char *outgoing, *incoming, *region;
size_t region_size;
uint64_t remote_address;
int remote_port;

static int batch;
static char **variants;
static ucp_mem_h region_handle;
static atomic_bool serving;
static long flow_end_nanos;

bool has_variant(const char *name)
{
    char **each = variants;
    while (*each != NULL && strcmp(*each, name) != 0) {
        each++;
    }
    return *each != NULL;
}

static void round_trip(void)
{
    send_message(true);
    while (!poll_message()) {
    }
}

static long run_client(long deadline_nanos)
{
    long sent = 1;
    do {
        for (int count = 0; count < batch; count++) {
            if (subject >= PUT) {
                start_next();
            } else if (is_ping_pong) {
                round_trip();
            } else {
                send_message(false);
            }
        }
        sent += batch;
    } while (now_nanos() < deadline_nanos);
    if (subject >= PUT) {
        start_next();
        finish_all();
        return sent;
    }
    round_trip();
    return is_ping_pong ? 2 * sent : sent + 1;
}

static void *serve(void *processor)
{
    pin(*(int *)processor);
    while (serving) {
        for (int count = 0; count < POLLS_PER_CALL; count++) {
            if (subject >= PUT) {
                progress_one_sided();
            } else if (poll_message()) {
                if (!is_ping_pong) {
                    flow_end_nanos = now_nanos();
                }
                send_message(true);
            }
        }
    }
    return NULL;
}

/* Without an address, UCX allocates the memory. */
ucp_mem_h map_memory(void *address, size_t length)
{
    ucp_mem_map_params_t mapping = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH | UCP_MEM_MAP_PARAM_FIELD_FLAGS,
        .address = address,
        .length = length,
        .flags = address == NULL ? UCP_MEM_MAP_ALLOCATE : 0};
    ucp_mem_h memory;
    require(ucp_mem_map(context, &mapping, &memory), "ucp_mem_map");
    return memory;
}

static char *address_of(ucp_mem_h memory)
{
    ucp_mem_attr_t attributes = {.field_mask = UCP_MEM_ATTR_FIELD_ADDRESS};
    require(ucp_mem_query(memory, &attributes), "ucp_mem_query");
    return attributes.address;
}

/* Its size and contents are those of Traffic.java. */
static void make_region(void)
{
    region_size = size * (subject == GET ? window + 1 : window > peers ? window : peers);
    region_handle = map_memory(has_variant("registered") ? allocate(region_size) : NULL, region_size);
    region = memset(address_of(region_handle), 0, region_size);
    for (size_t place = 0; subject == GET && place * size < region_size; place++) {
        write_payload(region + place * size, place + 1, false);
    }
}

static void open_worker(void)
{
    ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = SUBJECTS[subject].features};
    require(ucp_init(&features, NULL, &context), "ucp_init");
    ucp_worker_params_t mode = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                .thread_mode = UCS_THREAD_MODE_SERIALIZED};
    require(ucp_worker_create(context, &mode, &worker), "ucp_worker_create");
    incoming = allocate(window * size);
    outgoing = subject == REGION ? address_of(map_memory(NULL, window * size)) : allocate(window * size);
    if (subject >= PUT_DATA && subject <= COMPARE_SWAP) {
        make_region();
    }
}

static void print_hex(const void *bytes, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        printf("%02x", ((const unsigned char *)bytes)[index]);
    }
    putchar(':');
}

static void *parse_hex(const char *hex)
{
    unsigned char *bytes = malloc(strlen(hex) / 2 + 1);
    for (size_t index = 0; index < strlen(hex) / 2; index++) {
        sscanf(hex + 2 * index, "%2hhx", &bytes[index]);
    }
    return bytes;
}

/* Prints the worker's address, the region's key and address, and the listener's port. */
static void print_address(void)
{
    ucp_address_t *address;
    void *key = NULL;
    size_t length, key_length = 0;
    require(ucp_worker_get_address(worker, &address, &length), "ucp_worker_get_address");
    if (region != NULL) {
        require(ucp_rkey_pack(context, region_handle, &key, &key_length), "ucp_rkey_pack");
    }
    print_hex(address, length);
    print_hex(key, key_length);
    printf("%lu:%d\n", (uintptr_t)region, subject == CONNECT ? start_listener() : 0);
}

static void connect_to(char *text)
{
    ucp_ep_params_t peer = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = parse_hex(strsep(&text, ":"))};
    void *key = parse_hex(strsep(&text, ":"));
    sscanf(text, "%lu:%d", &remote_address, &remote_port);
    for (int index = 0; index < peers; index++) {
        require(ucp_ep_create(worker, &peer, &endpoints[index]), "ucp_ep_create");
        if (region != NULL) {
            require(ucp_ep_rkey_unpack(endpoints[index], key, &keys[index]), "ucp_ep_rkey_unpack");
        }
    }
    if (subject < PUT) {
        start_messages();
    }
}

static void parse_traffic(char **arguments)
{
    char *ending = strrchr(arguments[0], '_');
    if (ending == NULL) {
        die(arguments[0], "not implemented");
    }
    *ending++ = 0;
    while (strcmp(SUBJECTS[subject].name, arguments[0]) != 0) {
        if (subject++ == ALLOCATE) {
            die(arguments[0], "not implemented");
        }
    }
    is_ping_pong = strcmp(ending, "lat") == 0;
    is_serial = strcmp(ending, "op") == 0;
    size = atol(arguments[1]);
    window = atoi(arguments[2]);
    batch = atoi(arguments[3]);
    variants = arguments + 4;
    for (char **each = variants; *each != NULL; each++) {
        sscanf(*each, "peers=%d", &peers);
    }
    if (window > LARGEST_WINDOW || peers > MOST_PEERS) {
        die("traffic", "the window or the number of peers is too large");
    }
}

int main(int count, char **arguments)
{
    if (count < 7) {
        die("usage", "ucx_peer client|server PROCESSOR OPERATION SIZE WINDOW BATCH VARIANT...");
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int processor = atoi(arguments[2]);
    parse_traffic(arguments + 3);
    open_worker();
    if (strcmp(arguments[1], "client") == 0) {
        pin(processor);
    }

    pthread_t server = 0;
    char *line = NULL;
    long warm_up_nanos, turn_nanos;
    for (size_t capacity; getline(&line, &capacity, stdin) > 0; fflush(stdout)) {
        if (sscanf(line, "turn %ld %ld", &warm_up_nanos, &turn_nanos) == 2) {
            long untimed = run_client(now_nanos() + warm_up_nanos);
            long start = now_nanos();
            long messages = run_client(start + turn_nanos);
            printf("messages=%ld time=%f timed=%ld start=%ld\n", untimed + messages,
                   (double)(now_nanos() - start) / messages, messages, start);
        } else if (strcmp(line, "resume\n") == 0) {
            serving = true;
            if (pthread_create(&server, NULL, serve, &processor) != 0) {
                die("resume", "cannot start a thread");
            }
            puts("done");
        } else if (strcmp(line, "pause\n") == 0) {
            serving = false;
            pthread_join(server, NULL);
            puts("done");
        } else if (strcmp(line, "flow-end\n") == 0) {
            printf("%ld\n", flow_end_nanos);
        } else if (strcmp(line, "compile-time\n") == 0) {
            puts("0");
        } else if (strcmp(line, "address\n") == 0) {
            print_address();
        } else if (strncmp(line, "connect ", 8) == 0) {
            connect_to(line + 8);
            puts("done");
        } else {
            die("there is no command", line);
        }
    }
    return 0;
}
