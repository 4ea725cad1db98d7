/*
 * A native UCX program that does what it is told. It reads one command a line from standard input,
 *
 *     NUMBER VERB ARGUMENT...
 *
 * starts it at once, and prints one line when it has ended, perhaps after later commands:
 *
 *     NUMBER STATUS VALUE...
 *
 * STATUS is a ucs_status_t. All data follows a pattern that depends on a seed and the position. A command
 * that takes data in answers with a "mismatch": the offset of the first wrong byte, or -1.
 */
#ifndef PEER_H
#define PEER_H

#include <stdbool.h>
#include <stdint.h>
#include <ucp/api/ucp.h>

enum { PIECES = 3 };

/* One command, from its line to its answer. */
struct command {
    uint64_t number;
    uint64_t seed;
    uint8_t *data; /* owned, as is the header */
    size_t length;
    uint8_t *header;
    ucp_dt_iov_t pieces[PIECES];
    uint64_t subject; /* the endpoint, tag or handler id that it waits for */
    int option;
    uint64_t words[2]; /* an atomic's operand and result */
    char values[96]; /* what is known of the answer before the data is here */
    bool (*attempt)(struct command *); /* for a waiting command; true once it has answered */
    struct command *next;
};

struct verb {
    const char *name;
    void (*start)(struct command *);
};

/* Each table ends with an empty entry. */
extern const struct verb connection_verbs[], message_verbs[], active_verbs[], memory_verbs[];

extern ucp_context_h context;
extern ucp_worker_h worker;

/* main.c */
void wait_until(struct command *command, bool (*attempt)(struct command *));

/* command.c */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
void require(ucs_status_t status, const char *what);
void *allocate(size_t length);
const char *next_word(void);
uint64_t next_number(void);
void *next_bytes(void);
char *to_hex(const void *bytes, size_t length);
void answer(struct command *command, ucs_status_t status);
void answer_with(struct command *command, ucs_status_t status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* data.c */
uint8_t *patterned(size_t length, uint64_t seed);
long mismatch(const uint8_t *data, size_t length, uint64_t seed);
void read_outgoing(struct command *command);
void read_incoming(struct command *command);
ucp_request_param_t parameters_for(struct command *command);
ucp_request_param_t answer_on_completion(struct command *command);
void *choose_layout(struct command *command, ucp_request_param_t *parameters, size_t *count);
void started(struct command *command, ucs_status_ptr_t request);
void answer_filled(struct command *command, ucs_status_t status);
void started_filling(struct command *command, ucs_status_ptr_t request);

/* connections.c */
ucp_ep_h next_endpoint(void);
long endpoint_number(ucp_ep_h endpoint);

#endif
