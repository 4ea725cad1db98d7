/* Makes and checks a command's data, and hands it to UCX. */
#include "peer.h"

/* Payload.java has the same function. */
static uint8_t pattern(uint64_t seed, uint64_t position)
{
    uint64_t mixed = ((seed << 32) + position + 1) * 0x9E3779B97F4A7C15u;
    return ((mixed ^ (mixed >> 29)) * 0x9E3779B97F4A7C15u) >> 56;
}

uint8_t *patterned(size_t length, uint64_t seed)
{
    uint8_t *data = allocate(length);
    for (size_t i = 0; i < length; i++) {
        data[i] = pattern(seed, i);
    }
    return data;
}

long mismatch(const uint8_t *data, size_t length, uint64_t seed)
{
    for (size_t i = 0; i < length; i++) {
        if (data[i] != pattern(seed, i)) {
            return i;
        }
    }
    return -1;
}

/* Reads LENGTH SEED, and makes that data. */
void read_outgoing(struct command *command)
{
    command->length = next_number();
    command->seed = next_number();
    command->data = patterned(command->length, command->seed);
}

/* Reads LENGTH SEED, and makes room for that data in which every byte is wrong. */
void read_incoming(struct command *command)
{
    read_outgoing(command);
    for (size_t i = 0; i < command->length; i++) {
        command->data[i] = ~command->data[i];
    }
}

/* The caller sets the callback, and UCX is told always to run it. */
ucp_request_param_t parameters_for(struct command *command)
{
    return (ucp_request_param_t){
        .op_attr_mask = UCP_OP_ATTR_FIELD_CALLBACK | UCP_OP_ATTR_FIELD_USER_DATA | UCP_OP_ATTR_FIELD_FLAGS
                        | UCP_OP_ATTR_FLAG_NO_IMM_CMPL,
        .user_data = command,
    };
}

static void on_completion(void *request, ucs_status_t status, void *command)
{
    answer(command, status);
    ucp_request_free(request);
}

/* Leaves UCX free to complete at once, since its shortest protocols need that. */
ucp_request_param_t answer_on_completion(struct command *command)
{
    ucp_request_param_t parameters = parameters_for(command);
    parameters.op_attr_mask &= ~UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
    parameters.cb.send = on_completion;
    return parameters;
}

/* Reads SCATTERED, and returns the data as one buffer or as several pieces. */
void *choose_layout(struct command *command, ucp_request_param_t *parameters, size_t *count)
{
    if (next_number() == 0) {
        *count = command->length;
        return command->data;
    }
    for (size_t i = 0; i < PIECES; i++) {
        size_t start = command->length * i / PIECES;
        command->pieces[i] = (ucp_dt_iov_t){command->data + start, command->length * (i + 1) / PIECES - start};
    }
    parameters->op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters->datatype = ucp_dt_make_iov();
    *count = PIECES;
    return command->pieces;
}

/* Answers now, unless a callback will. */
void started(struct command *command, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        answer(command, UCS_PTR_STATUS(request));
    }
}

/* Answers LENGTH MISMATCH for a buffer that should be full. */
void answer_filled(struct command *command, ucs_status_t status)
{
    answer_with(command, status, "%zu %ld", command->length, mismatch(command->data, command->length, command->seed));
}

/* Stream receives and empty gets can complete at once, even when told not to. */
void started_filling(struct command *command, ucs_status_ptr_t request)
{
    if (!UCS_PTR_IS_PTR(request)) {
        answer_filled(command, UCS_PTR_STATUS(request));
    }
}
