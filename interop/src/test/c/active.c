/* Commands for active messages. A header follows the pattern of the data's seed plus one. */
#include "peer.h"

#include <stdio.h>
#include <string.h>

enum reaction { RECEIVE, DROP, REFUSE };

/* The expectations that no message has met yet, oldest first. */
static struct command *expectations, **last_expectation = &expectations;

/* send-active ENDPOINT ID HEADER_LENGTH REPLY auto|eager|rendezvous LENGTH SEED SCATTERED */
static void send_active(struct command *command)
{
    ucp_ep_h endpoint = next_endpoint();
    unsigned id = next_number();
    size_t header_length = next_number();
    ucp_request_param_t parameters = answer_on_completion(command);
    parameters.flags = next_number() ? UCP_AM_SEND_FLAG_REPLY : 0;
    const char *protocol = next_word();
    if (strcmp(protocol, "eager") == 0) {
        parameters.flags |= UCP_AM_SEND_FLAG_EAGER;
    } else if (strcmp(protocol, "rendezvous") == 0) {
        parameters.flags |= UCP_AM_SEND_FLAG_RNDV;
    }
    read_outgoing(command);
    command->header = patterned(header_length, command->seed + 1);
    size_t count;
    void *buffer = choose_layout(command, &parameters, &count);
    started(command, ucp_am_send_nbx(endpoint, id, command->header, header_length, buffer, count, &parameters));
}

static void answer_expectation(struct command *command, ucs_status_t status, const uint8_t *data, size_t length)
{
    answer_with(command, status, "%zu %ld %s", length, data == NULL ? -1 : mismatch(data, length, command->seed),
                command->values);
}

static void on_fetched(void *request, ucs_status_t status, size_t length, void *argument)
{
    struct command *command = argument;
    answer_expectation(command, status, command->data, length);
    ucp_request_free(request);
}

static ucs_status_t on_message(void *unused, const void *header, size_t header_length, void *data, size_t length,
                               const ucp_am_recv_param_t *arrival)
{
    (void)unused;
    struct command *command = expectations;
    if (command == NULL) {
        die("an active message of %zu bytes came unexpected", length);
    }
    expectations = command->next;
    if (expectations == NULL) {
        last_expectation = &expectations;
    }

    bool rendezvous = arrival->recv_attr & UCP_AM_RECV_ATTR_FLAG_RNDV;
    bool has_reply = arrival->recv_attr & UCP_AM_RECV_ATTR_FIELD_REPLY_EP;
    snprintf(command->values, sizeof(command->values), "%zu %ld %d %ld", header_length,
             mismatch(header, header_length, command->seed + 1), rendezvous,
             has_reply ? endpoint_number(arrival->reply_ep) : -1);
    enum reaction reaction = command->option;
    if (reaction != RECEIVE || !rendezvous) {
        answer_expectation(command, UCS_OK, rendezvous ? NULL : data, length);
        return reaction == REFUSE ? UCS_ERR_REJECTED : UCS_OK;
    }
    command->data = allocate(length);
    ucp_request_param_t parameters = parameters_for(command);
    parameters.cb.recv_am = on_fetched;
    started(command, ucp_am_recv_data_nbx(worker, data, command->data, length, &parameters));
    return UCS_INPROGRESS;
}

/*
 * expect-active ID receive|drop|refuse SEED
 *     -> LENGTH MISMATCH HEADER_LENGTH HEADER_MISMATCH RENDEZVOUS REPLY_ENDPOINT (or -1)
 */
static void expect_active(struct command *command)
{
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_FLAGS | UCP_AM_HANDLER_PARAM_FIELD_CB,
        .id = next_number(),
        .flags = UCP_AM_FLAG_WHOLE_MSG,
        .cb = on_message,
    };
    require(ucp_worker_set_am_recv_handler(worker, &handler), "ucp_worker_set_am_recv_handler");
    const char *reaction = next_word();
    command->option = strcmp(reaction, "drop") == 0 ? DROP : strcmp(reaction, "refuse") == 0 ? REFUSE : RECEIVE;
    command->seed = next_number();
    *last_expectation = command;
    last_expectation = &command->next;
}

const struct verb active_verbs[] = {
    {"send-active", send_active},
    {"expect-active", expect_active},
    {0},
};
