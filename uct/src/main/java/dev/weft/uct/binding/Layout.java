package dev.weft.uct.binding;

/** libuct's constants and field offsets on 64-bit Linux. A test compares them with each tested release's headers. */
final class Layout {
    /** More than any structure that libuct fills in or reads, so that a later release may append fields. */
    static final int STRUCT_LIMIT = 4096;

    // ucs_status_t, which is one signed byte
    static final int OK = 0;
    static final int IN_PROGRESS = 1;
    static final int NO_RESOURCE = -2;
    static final int BUSY = -15;

    // Workers
    static final int ASYNC_THREAD_MUTEX = 2;
    static final int READABLE = 1;
    static final int THREADS_SERIALIZED = 1;
    static final int MESSAGE_IDS = 32;
    static final int WORKER_CALLBACKS = 0;
    static final int CALLBACK_ARGUMENT = 8;

    // uct_component_attr_t and uct_md_resource_desc_t
    static final int COMPONENT_DOMAIN_COUNT = 24;
    static final int COMPONENT_DOMAINS = 32;
    static final int COMPONENT_ASKS_COUNT = 2;
    static final int COMPONENT_ASKS_DOMAINS = 4;
    static final int DOMAIN_NAME_SIZE = 16;

    // uct_tl_resource_desc_t
    static final int RESOURCE_TRANSPORT = 0;
    static final int RESOURCE_DEVICE = 10;
    static final int RESOURCE_TYPE = 44;
    static final int RESOURCE_SIZE = 52;
    static final int TYPE_NETWORK = 0;
    static final int TYPE_SHARED_MEMORY = 1;

    // uct_md_attr_t, uct_rkey_bundle_t and uct_iov_t
    static final int DOMAIN_FLAGS = 16;
    static final int DOMAIN_KEY_LENGTH = 88;
    static final int DEVICE_DOMAIN = 14;
    static final int REGISTER_FOR_ALL = 1000;
    static final int KEY_VALUE = 0;
    static final int KEY_HANDLE = 8;
    static final int KEY_SIZE = 24;
    static final int IOV_ADDRESS = 0;
    static final int IOV_LENGTH = 8;
    static final int IOV_REGISTRATION = 16;
    static final int IOV_COUNT = 32;
    static final int IOV_SIZE = 40;

    // uct_iface_params_t
    static final int OPEN_FIELDS = 0x61F7;
    static final int OPEN_MODE = 136;
    static final int MODE_DEVICE = 1;
    static final int OPEN_TRANSPORT = 144;
    static final int OPEN_DEVICE = 152;
    static final int OPEN_ERROR_ARGUMENT = 200;
    static final int OPEN_ERROR_HANDLER = 208;
    static final int OPEN_EVENT_ARGUMENT = 256;
    static final int OPEN_EVENT_HANDLER = 264;

    // uct_iface_attr_t
    static final int PUT_SHORT_LIMIT = 0;
    static final int PUT_COPY_LIMIT = 8;
    static final int PUT_DIRECT_MINIMUM = 16;
    static final int PUT_DIRECT_LIMIT = 24;
    static final int GET_COPY_LIMIT = 64;
    static final int GET_DIRECT_MINIMUM = 72;
    static final int GET_DIRECT_LIMIT = 80;
    static final int SHORT_LIMIT = 112;
    static final int COPY_LIMIT = 120;
    static final int FETCHING_ATOMICS = 288;
    static final int FLAGS = 296;
    static final int EVENT_FLAGS = 304;
    static final int DEVICE_ADDRESS_LENGTH = 312;
    static final int INTERFACE_ADDRESS_LENGTH = 320;
    static final int ENDPOINT_ADDRESS_LENGTH = 328;
    static final long CAN_SEND_SHORT = 1L << 0;
    static final long CAN_SEND_COPY = 1L << 1;
    static final long CAN_QUEUE = 1L << 3;
    static final long CAN_PUT_SHORT = 1L << 4;
    static final long CAN_PUT_AND_GET_COPY = 1L << 5 | 1L << 9;
    static final long CAN_PUT_AND_GET_DIRECT = 1L << 6 | 1L << 10;
    static final long HANDLES_PEER_FAILURE = 1L << 38;
    static final long CAN_CHECK = 1L << 39;
    static final long CONNECTS_TO_INTERFACE = 1L << 40;
    static final long CONNECTS_TO_ENDPOINT = 1L << 41;
    static final long MAY_DUPLICATE = 1L << 43;
    static final long CALLS_BACK_IN_PROGRESS = 1L << 44;
    static final long SIGNALS_SENDS = 1L << 0;
    static final long SIGNALS_ARRIVALS = 1L << 1;
    static final long SIGNALS_BY_DESCRIPTOR = 1L << 3;
    static final long SIGNALS_BY_CALLBACK = 1L << 4;

    // Arguments
    static final int EVENT_SEND = 1;
    static final int EVENT_ARRIVAL = 2;
    static final int PROGRESS_BOTH_WAYS = 3;
    static final int FLUSH_CANCEL = 1;
    static final int ATOMIC_ADD = 0;
    static final int ATOMIC_COMPARE_AND_SWAP = 5;

    // uct_ep_params_t
    static final int CREATE_INTERFACE = 8;
    static final int CREATE_DEVICE_ADDRESS = 24;
    static final int CREATE_INTERFACE_ADDRESS = 32;
    static final int CREATE_UNCONNECTED = 1;
    static final int CREATE_CONNECTED = 13;

    // uct_pending_req_t and uct_completion_t, which both start with their function
    static final int PENDING_SIZE = 48;
    static final int COMPLETION_COUNT = 8;
    static final int COMPLETION_STATUS = 12;
    static final int COMPLETION_SIZE = 16;

    // uct_iface_t: the functions that have no symbol, because the headers inline a call through this table
    static final int PUT_SHORT = 0;
    static final int PUT_COPY = 8;
    static final int PUT_DIRECT = 16;
    static final int GET_COPY = 32;
    static final int GET_DIRECT = 40;
    static final int SEND_SHORT = 48;
    static final int SEND_COPY = 64;
    static final int COMPARE_AND_SWAP = 80;
    static final int FETCH = 120;
    static final int PENDING_ADD = 192;
    static final int PENDING_PURGE = 200;
    static final int FLUSH = 208;
    static final int FENCE = 216;
    static final int PROGRESS_ENABLE = 320;
    static final int PROGRESS_DISABLE = 328;

    private Layout() {}
}
