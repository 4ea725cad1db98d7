/* What the parts of native UCX's peer share: the traffic of Traffic.java, the connection, and the data of Payload.java. */
#pragma once

#include "common.h"

#include <ucp/api/ucp.h>

enum { LARGEST_WINDOW = 32, MOST_PEERS = 64 };

/* Those from PUT on are one-sided, and those from PUT_DATA to COMPARE_SWAP access a region. */
enum subject {
    TAG, REGION, ACTIVE, STREAM, PUT_DATA, PUT, GET, ADD, FETCH_ADD, COMPARE_SWAP, CONNECT, CANCEL, REGISTER, ALLOCATE
};

extern enum subject subject;
extern bool is_ping_pong, is_serial;
extern size_t size;
extern int window, peers;

extern ucp_context_h context;
extern ucp_worker_h worker;
extern ucp_ep_h endpoints[MOST_PEERS];
extern ucp_rkey_h keys[MOST_PEERS];
extern char *outgoing, *incoming, *region;
extern size_t region_size;
extern uint64_t remote_address;
extern int remote_port;

/* ucx_peer.c */
bool has_variant(const char *name);
ucp_mem_h map_memory(void *address, size_t length);

/* ucx_messages.c */
void start_messages(void);
void send_message(bool flagged);
bool poll_message(void);

/* ucx_one_sided.c */
int start_listener(void);
void start_next(void);
void finish_all(void);

static inline void require(ucs_status_t status, const char *what)
{
    if (status != UCS_OK) {
        die(what, ucs_status_string(status));
    }
}

static inline uint64_t first_word(uint64_t number)
{
    return number * 0x9E3779B97F4A7C16;
}

static inline void write_payload(char *buffer, uint64_t number, bool flagged)
{
    uint64_t first = first_word(number) | flagged;
    memcpy(buffer, &first, sizeof(first));
    for (size_t position = CACHE_LINE, end = size; position < end; position += CACHE_LINE) {
        uint64_t word = first + position;
        memcpy(buffer + position, &word, sizeof(word));
    }
}

/* Returns the message's flag. */
static inline bool check_payload(const char *buffer, uint64_t number)
{
    uint64_t word;
    memcpy(&word, buffer, sizeof(word));
    uint64_t first = first_word(number) | (word & 1);
    bool is_right = word == first;
    for (size_t position = CACHE_LINE; is_right && position < size; position += CACHE_LINE) {
        memcpy(&word, buffer + position, sizeof(word));
        is_right = word == first + position;
    }
    if (!is_right) {
        die("receive", "a message is wrong");
    }
    return first & 1;
}

static inline void on_complete(void *request, ucs_status_t status, void *is_pending)
{
    require(status, "request");
    *(bool *)is_pending = false;
    ucp_request_free(request);
}

/* An operation that completes at once returns a status and calls no callback. */
static inline void on_started(ucs_status_ptr_t result, bool *is_pending)
{
    if (!UCS_PTR_IS_PTR(result)) {
        require(UCS_PTR_RAW_STATUS(result), "operation");
        *is_pending = false;
    }
}

static inline int after(int slot)
{
    return slot + 1 == window ? 0 : slot + 1;
}

/* A thread of UCX's own handles a listener's sockets, and both processors are busy spinning. */
static inline void progress_one_sided(void)
{
    ucp_worker_progress(worker);
    if (subject == CONNECT) {
        sched_yield();
    }
}

static inline void await(const bool *is_pending)
{
    while (*is_pending) {
        ucp_worker_progress(worker);
    }
}

static inline ucp_request_param_t send_parameters(void)
{
    /* ucx_perftest gives the same hint in its one-way tests. Long puts are faster without it. */
    uint32_t hint = is_ping_pong || is_serial || (subject == PUT && size > PAGE) ? 0 : UCP_OP_ATTR_FLAG_MULTI_SEND;
    return (ucp_request_param_t){.op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | hint,
                                 .cb.send = on_complete};
}
