/* Commands for remote memory. The peer has one region of its own, and one key to another's, at a time. */
#include "peer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint8_t *region;
static size_t region_length;

static ucp_ep_h key_endpoint;
static ucp_rkey_h key;

/* map LENGTH SEED -> ADDRESS KEY. An earlier region stays mapped. */
static void map(struct command *command)
{
    region_length = next_number();
    region = patterned(region_length, next_number());
    ucp_mem_map_params_t parameters = {
        .field_mask = UCP_MEM_MAP_PARAM_FIELD_ADDRESS | UCP_MEM_MAP_PARAM_FIELD_LENGTH,
        .address = region,
        .length = region_length,
    };
    ucp_mem_h handle;
    require(ucp_mem_map(context, &parameters, &handle), "ucp_mem_map");
    void *packed;
    size_t packed_length;
    require(ucp_rkey_pack(context, handle, &packed, &packed_length), "ucp_rkey_pack");
    char *hex = to_hex(packed, packed_length);
    answer_with(command, UCS_OK, "%" PRIuPTR " %s", (uintptr_t)region, hex);
    free(hex);
    ucp_rkey_buffer_release(packed);
}

static const uint8_t *region_range(size_t offset, size_t length)
{
    if (offset > region_length || length > region_length - offset) {
        die("%zu bytes at %zu are outside the region", length, offset);
    }
    return region + offset;
}

/* check OFFSET LENGTH SEED -> LENGTH MISMATCH */
static void check(struct command *command)
{
    size_t offset = next_number();
    size_t length = next_number();
    answer_with(command, UCS_OK, "%zu %ld", length, mismatch(region_range(offset, length), length, next_number()));
}

/* peek OFFSET -> WORD */
static void peek(struct command *command)
{
    int64_t word;
    memcpy(&word, region_range(next_number(), sizeof(word)), sizeof(word));
    answer_with(command, UCS_OK, "%" PRId64, word);
}

/* unpack ENDPOINT KEY */
static void unpack(struct command *command)
{
    key_endpoint = next_endpoint();
    void *packed = next_bytes();
    answer(command, ucp_ep_rkey_unpack(key_endpoint, packed, &key));
    free(packed);
}

/* put ADDRESS LENGTH SEED */
static void put(struct command *command)
{
    uint64_t address = next_number();
    read_outgoing(command);
    ucp_request_param_t parameters = answer_on_completion(command);
    started(command, ucp_put_nbx(key_endpoint, command->data, command->length, address, key, &parameters));
}

static void on_got(void *request, ucs_status_t status, void *argument)
{
    answer_filled(argument, status);
    ucp_request_free(request);
}

/* get ADDRESS LENGTH SEED -> LENGTH MISMATCH */
static void get(struct command *command)
{
    uint64_t address = next_number();
    read_incoming(command);
    ucp_request_param_t parameters = parameters_for(command);
    parameters.cb.send = on_got;
    started_filling(command, ucp_get_nbx(key_endpoint, command->data, command->length, address, key, &parameters));
}

static ucp_atomic_op_t next_atomic(void)
{
    static const char *const names[] = {
        [UCP_ATOMIC_OP_ADD] = "ADD", [UCP_ATOMIC_OP_AND] = "AND",   [UCP_ATOMIC_OP_OR] = "OR",
        [UCP_ATOMIC_OP_XOR] = "XOR", [UCP_ATOMIC_OP_SWAP] = "SWAP", [UCP_ATOMIC_OP_CSWAP] = "CSWAP",
    };
    const char *name = next_word();
    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    die("unknown atomic %s", name);
}

/* Reads OPERATION WIDTH ADDRESS OPERAND. A 4-byte operand is the low half of its word, as UCX's wire is little-endian. */
static void start_atomic(struct command *command, ucp_request_param_t parameters)
{
    ucp_atomic_op_t operation = next_atomic();
    command->length = next_number();
    uint64_t address = next_number();
    command->words[0] = next_number();
    if (operation == UCP_ATOMIC_OP_CSWAP) {
        command->words[1] = next_number();
    }
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_DATATYPE;
    parameters.datatype = ucp_dt_make_contig(command->length);
    started(command, ucp_atomic_op_nbx(key_endpoint, operation, &command->words[0], 1, address, key, &parameters));
}

/* update OPERATION WIDTH ADDRESS OPERAND */
static void update(struct command *command)
{
    start_atomic(command, answer_on_completion(command));
}

static void on_fetched(void *request, ucs_status_t status, void *argument)
{
    struct command *command = argument;
    int64_t earlier = command->words[1];
    answer_with(command, status, "%" PRId64, command->length == sizeof(int32_t) ? (int32_t)earlier : earlier);
    ucp_request_free(request);
}

/* fetch OPERATION WIDTH ADDRESS OPERAND [REPLACEMENT, for CSWAP] -> EARLIER_VALUE */
static void fetch(struct command *command)
{
    ucp_request_param_t parameters = parameters_for(command);
    parameters.op_attr_mask |= UCP_OP_ATTR_FIELD_REPLY_BUFFER;
    parameters.cb.send = on_fetched;
    parameters.reply_buffer = &command->words[1];
    start_atomic(command, parameters);
}

/* fence */
static void fence(struct command *command)
{
    answer(command, ucp_worker_fence(worker));
}

const struct verb memory_verbs[] = {
    {"map", map},
    {"check", check},
    {"peek", peek},
    {"unpack", unpack},
    {"put", put},
    {"get", get},
    {"update", update},
    {"fetch", fetch},
    {"fence", fence},
    {0},
};
