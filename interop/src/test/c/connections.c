/* Commands that make, flush and close endpoints. An endpoint is named by its place in a table. */
#include "peer.h"

#include <netdb.h>
#include <stdlib.h>

enum { MAX_ENDPOINTS = 1024 };

static struct endpoint {
    ucp_ep_h handle;
    ucs_status_t failure;
} endpoints[MAX_ENDPOINTS];
static size_t endpoint_count;

static ucp_listener_h listener;
static ucp_conn_request_h requests[MAX_ENDPOINTS];
static size_t requests_arrived, requests_answered;

static struct endpoint *new_endpoint(void)
{
    if (endpoint_count == MAX_ENDPOINTS) {
        die("too many endpoints");
    }
    return &endpoints[endpoint_count++];
}

static size_t next_place(void)
{
    size_t place = next_number();
    if (place >= endpoint_count || endpoints[place].handle == NULL) {
        die("endpoint %zu is not open", place);
    }
    return place;
}

ucp_ep_h next_endpoint(void)
{
    return endpoints[next_place()].handle;
}

/* Also admits an endpoint that UCX made by itself. */
long endpoint_number(ucp_ep_h handle)
{
    for (size_t i = 0; i < endpoint_count; i++) {
        if (endpoints[i].handle == handle) {
            return i;
        }
    }
    new_endpoint()->handle = handle;
    return endpoint_count - 1;
}

static void on_failure(void *endpoint, ucp_ep_h handle, ucs_status_t status)
{
    (void)handle;
    ((struct endpoint *)endpoint)->failure = status;
}

/* The command's option is the error mode. */
static void create_endpoint(struct command *command, ucp_ep_params_t parameters)
{
    struct endpoint *endpoint = new_endpoint();
    parameters.field_mask |= UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE | UCP_EP_PARAM_FIELD_ERR_HANDLER;
    parameters.err_mode = command->option ? UCP_ERR_HANDLING_MODE_PEER : UCP_ERR_HANDLING_MODE_NONE;
    parameters.err_handler = (ucp_err_handler_t){on_failure, endpoint};
    ucs_status_t status = ucp_ep_create(worker, &parameters, &endpoint->handle);
    answer_with(command, status, "%td", endpoint - endpoints);
}

/* Reads HOST PORT. The caller frees the result. */
static struct addrinfo *next_socket_address(void)
{
    const char *host = next_word();
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(host, next_word(), &hints, &found) != 0) {
        die("%s is no numeric address", host);
    }
    return found;
}

/* address -> ADDRESS */
static void show_address(struct command *command)
{
    ucp_worker_attr_t attributes = {.field_mask = UCP_WORKER_ATTR_FIELD_ADDRESS};
    require(ucp_worker_query(worker, &attributes), "ucp_worker_query");
    char *hex = to_hex(attributes.address, attributes.address_length);
    answer_with(command, UCS_OK, "%s", hex);
    free(hex);
    ucp_worker_release_address(worker, attributes.address);
}

/* connect ADDRESS PEER_MODE -> ENDPOINT */
static void connect_to_worker(struct command *command)
{
    ucp_address_t *address = next_bytes();
    command->option = next_number();
    create_endpoint(command, (ucp_ep_params_t){.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = address});
    free(address);
}

/* connect-socket HOST PORT PEER_MODE -> ENDPOINT. It shows the process id as its client id. */
static void connect_socket(struct command *command)
{
    struct addrinfo *address = next_socket_address();
    command->option = next_number();
    create_endpoint(command, (ucp_ep_params_t){
        .field_mask = UCP_EP_PARAM_FIELD_FLAGS | UCP_EP_PARAM_FIELD_SOCK_ADDR,
        .flags = UCP_EP_PARAMS_FLAGS_CLIENT_SERVER | UCP_EP_PARAMS_FLAGS_SEND_CLIENT_ID,
        .sockaddr = {address->ai_addr, address->ai_addrlen},
    });
    freeaddrinfo(address);
}

static void on_connection_request(ucp_conn_request_h request, void *unused)
{
    (void)unused;
    if (requests_arrived == MAX_ENDPOINTS) {
        die("too many connection requests");
    }
    requests[requests_arrived++] = request;
}

/* listen HOST PORT -> PORT */
static void start_listening(struct command *command)
{
    struct addrinfo *address = next_socket_address();
    ucp_listener_params_t parameters = {
        .field_mask = UCP_LISTENER_PARAM_FIELD_SOCK_ADDR | UCP_LISTENER_PARAM_FIELD_CONN_HANDLER,
        .sockaddr = {address->ai_addr, address->ai_addrlen},
        .conn_handler = {on_connection_request, NULL},
    };
    require(ucp_listener_create(worker, &parameters, &listener), "ucp_listener_create");
    ucp_listener_attr_t bound = {.field_mask = UCP_LISTENER_ATTR_FIELD_SOCKADDR};
    require(ucp_listener_query(listener, &bound), "ucp_listener_query");
    char port[NI_MAXSERV];
    if (getnameinfo((struct sockaddr *)&bound.sockaddr, address->ai_addrlen, NULL, 0, port, sizeof(port),
                    NI_NUMERICSERV) != 0) {
        die("the listener has no port");
    }
    answer_with(command, UCS_OK, "%s", port);
    freeaddrinfo(address);
}

static bool attempt_accept(struct command *command)
{
    if (requests_answered == requests_arrived) {
        return false;
    }
    ucp_conn_request_h request = requests[requests_answered++];
    create_endpoint(command, (ucp_ep_params_t){.field_mask = UCP_EP_PARAM_FIELD_CONN_REQUEST, .conn_request = request});
    return true;
}

/* accept PEER_MODE -> ENDPOINT, once a client connects */
static void accept_client(struct command *command)
{
    command->option = next_number();
    wait_until(command, attempt_accept);
}

static bool attempt_reject(struct command *command)
{
    if (requests_answered == requests_arrived) {
        return false;
    }
    answer(command, ucp_listener_reject(listener, requests[requests_answered++]));
    return true;
}

/* reject, once a client connects */
static void reject_client(struct command *command)
{
    wait_until(command, attempt_reject);
}

/* flush ENDPOINT */
static void flush(struct command *command)
{
    ucp_request_param_t parameters = answer_on_completion(command);
    started(command, ucp_ep_flush_nbx(next_endpoint(), &parameters));
}

/* close ENDPOINT FORCED */
static void close_endpoint(struct command *command)
{
    struct endpoint *endpoint = &endpoints[next_place()];
    ucp_request_param_t parameters = answer_on_completion(command);
    parameters.flags = next_number() ? UCP_EP_CLOSE_FLAG_FORCE : 0;
    started(command, ucp_ep_close_nbx(endpoint->handle, &parameters));
    endpoint->handle = NULL;
}

/* health ENDPOINT: its status is what the error handler was told, or OK */
static void show_health(struct command *command)
{
    answer(command, endpoints[next_place()].failure);
}

static bool attempt_failure(struct command *command)
{
    ucs_status_t failure = endpoints[command->subject].failure;
    if (failure != UCS_OK) {
        answer(command, failure);
    }
    return failure != UCS_OK;
}

/* failure ENDPOINT: as health, once the error handler has run */
static void await_failure(struct command *command)
{
    command->subject = next_place();
    wait_until(command, attempt_failure);
}

const struct verb connection_verbs[] = {
    {"address", show_address},
    {"connect", connect_to_worker},
    {"connect-socket", connect_socket},
    {"listen", start_listening},
    {"accept", accept_client},
    {"reject", reject_client},
    {"flush", flush},
    {"close", close_endpoint},
    {"health", show_health},
    {"failure", await_failure},
    {0},
};
