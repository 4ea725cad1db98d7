/* Commands for tagged messages and streams. */
#include "peer.h"

#include <inttypes.h>

static void send_with(struct command *command, __typeof__(ucp_tag_send_nbx) *function)
{
    ucp_ep_h endpoint = next_endpoint();
    ucp_tag_t tag = next_number();
    read_outgoing(command);
    ucp_request_param_t parameters = answer_on_completion(command);
    size_t count;
    void *buffer = choose_layout(command, &parameters, &count);
    started(command, function(endpoint, buffer, count, tag, &parameters));
}

/* send ENDPOINT TAG LENGTH SEED SCATTERED */
static void send_tagged(struct command *command)
{
    send_with(command, ucp_tag_send_nbx);
}

/* send-sync ENDPOINT TAG LENGTH SEED SCATTERED */
static void send_sync(struct command *command)
{
    send_with(command, ucp_tag_send_sync_nbx);
}

static void on_tagged(void *request, ucs_status_t status, const ucp_tag_recv_info_t *info, void *argument)
{
    struct command *command = argument;
    if (status == UCS_OK) {
        answer_with(command, status, "%zu %ld %" PRId64, info->length,
                    mismatch(command->data, info->length, command->seed), (int64_t)info->sender_tag);
    } else {
        answer(command, status);
    }
    ucp_request_free(request);
}

/* receive TAG MASK LENGTH SEED SCATTERED -> LENGTH MISMATCH TAG */
static void receive_tagged(struct command *command)
{
    ucp_tag_t tag = next_number();
    ucp_tag_t mask = next_number();
    read_incoming(command);
    ucp_request_param_t parameters = parameters_for(command);
    parameters.cb.recv = on_tagged;
    size_t count;
    void *buffer = choose_layout(command, &parameters, &count);
    started(command, ucp_tag_recv_nbx(worker, buffer, count, tag, mask, &parameters));
}

static bool attempt_probe(struct command *command)
{
    ucp_tag_recv_info_t info;
    if (ucp_tag_probe_nb(worker, command->subject, UINT64_MAX, 0, &info) == NULL) {
        return false;
    }
    answer_with(command, UCS_OK, "%zu", info.length);
    return true;
}

/* probe TAG -> LENGTH, once such a message waits */
static void probe(struct command *command)
{
    command->subject = next_number();
    wait_until(command, attempt_probe);
}

/* stream-send ENDPOINT LENGTH SEED SCATTERED */
static void send_stream(struct command *command)
{
    ucp_ep_h endpoint = next_endpoint();
    read_outgoing(command);
    ucp_request_param_t parameters = answer_on_completion(command);
    size_t count;
    void *buffer = choose_layout(command, &parameters, &count);
    started(command, ucp_stream_send_nbx(endpoint, buffer, count, &parameters));
}

static void on_stream(void *request, ucs_status_t status, size_t length, void *argument)
{
    (void)length; /* a short count shows as a mismatch */
    answer_filled(argument, status);
    ucp_request_free(request);
}

/* stream-receive ENDPOINT LENGTH SEED -> LENGTH MISMATCH, once the buffer is full */
static void receive_stream(struct command *command)
{
    ucp_ep_h endpoint = next_endpoint();
    read_incoming(command);
    ucp_request_param_t parameters = parameters_for(command);
    parameters.cb.recv_stream = on_stream;
    parameters.flags = UCP_STREAM_RECV_FLAG_WAITALL;
    size_t length;
    started_filling(command, ucp_stream_recv_nbx(endpoint, command->data, command->length, &length, &parameters));
}

const struct verb message_verbs[] = {
    {"send", send_tagged},
    {"send-sync", send_sync},
    {"receive", receive_tagged},
    {"probe", probe},
    {"stream-send", send_stream},
    {"stream-receive", receive_stream},
    {0},
};
