package dev.weft.internal.os;

/**
 * The sizes, offsets and constants of the structures with which libibverbs' objects are queried, made and changed. They
 * hold only pointers and fixed-width integers, so they are the same on x86-64 and aarch64. A test compares each with
 * the real headers.
 */
public final class VerbsLayout {
    public static final int CONTEXT_POLL_CQ = 96;
    public static final int CONTEXT_REQ_NOTIFY_CQ = 104;
    public static final int CONTEXT_POST_SRQ_RECV = 168;
    public static final int CONTEXT_POST_SEND = 208;
    public static final int CONTEXT_POST_RECV = 216;
    public static final int CONTEXT_EVENT_DESCRIPTOR = 268;
    public static final int CHANNEL_DESCRIPTOR = 8;
    public static final int REGION_LOCAL_KEY = 36;
    public static final int REGION_REMOTE_KEY = 40;
    public static final int QUEUE_PAIR_NUMBER = 52;

    public static final int DEVICE_SIZE = 232;
    public static final int DEVICE_VENDOR = 96;
    public static final int DEVICE_READS_SERVED = 144;
    public static final int DEVICE_READS_STARTED = 156;
    public static final int DEVICE_ATOMICS = 164;
    public static final int DEVICE_SHARED_QUEUES = 212;
    public static final int DEVICE_SHARED_RECEIVES = 216;
    public static final int ATOMICS_GLOBAL = 2;

    public static final int PORT_SIZE = 52;
    public static final int PORT_STATE = 0;
    public static final int PORT_ACTIVE_MTU = 8;
    public static final int PORT_GID_COUNT = 12;
    public static final int PORT_PARTITION_COUNT = 32;
    public static final int PORT_LID = 34;
    public static final int PORT_LINK_LAYER = 46;
    public static final int PORT_FLAGS = 47;
    public static final int PORT_REQUIRES_GLOBAL = 1;
    public static final int PORT_IS_ACTIVE = 4;
    public static final int LINK_IS_ETHERNET = 2;

    public static final int SHARED_QUEUE_SIZE = 24;
    public static final int SHARED_QUEUE_REQUESTS = 8;
    public static final int SHARED_QUEUE_SGES = 12;

    public static final int CREATE_SIZE = 64;
    public static final int CREATE_SEND_QUEUE = 8;
    public static final int CREATE_RECEIVE_QUEUE = 16;
    public static final int CREATE_SHARED_QUEUE = 24;
    public static final int CREATE_SEND_REQUESTS = 32;
    public static final int CREATE_RECEIVE_REQUESTS = 36;
    public static final int CREATE_SEND_SGES = 40;
    public static final int CREATE_RECEIVE_SGES = 44;
    public static final int CREATE_INLINE_BYTES = 48;
    public static final int CREATE_TYPE = 52;
    public static final int TYPE_RELIABLE = 2;

    public static final int MODIFY_SIZE = 144;
    public static final int MODIFY_STATE = 0;
    public static final int MODIFY_MTU = 8;
    public static final int MODIFY_PEER_NUMBER = 28;
    public static final int MODIFY_ACCESS = 32;
    public static final int MODIFY_PEER_GID = 56;
    public static final int MODIFY_GID_INDEX = 76;
    public static final int MODIFY_HOP_LIMIT = 77;
    public static final int MODIFY_TRAFFIC_CLASS = 78;
    public static final int MODIFY_PEER_LID = 80;
    public static final int MODIFY_SERVICE_LEVEL = 82;
    public static final int MODIFY_IS_GLOBAL = 85;
    public static final int MODIFY_PATH_PORT = 86;
    public static final int MODIFY_PARTITION_INDEX = 120;
    public static final int MODIFY_READS_STARTED = 126;
    public static final int MODIFY_READS_SERVED = 127;
    public static final int MODIFY_RNR_TIMER = 128;
    public static final int MODIFY_PORT = 129;
    public static final int MODIFY_TIMEOUT = 130;
    public static final int MODIFY_RETRIES = 131;
    public static final int MODIFY_RNR_RETRIES = 132;

    public static final int STATE_INITIAL = 1;
    public static final int STATE_READY_TO_RECEIVE = 2;
    public static final int STATE_READY_TO_SEND = 3;
    public static final int STATE_ERROR = 6;

    // The fields that each change of state must give.
    public static final int MASK_STATE = 0x1;
    public static final int MASK_ACCESS = 0x8;
    public static final int MASK_INITIAL = 0x39;
    public static final int MASK_READY_TO_RECEIVE = 0x129181;
    public static final int MASK_READY_TO_SEND = 0x12E01;

    public static final int EVENT_SIZE = 16;
    public static final int EVENT_ELEMENT = 0;
    public static final int EVENT_TYPE = 8;
    public static final int EVENT_CQ_ERR = 0;
    public static final int EVENT_QP_FATAL = 1;
    public static final int EVENT_QP_REQ_ERR = 2;
    public static final int EVENT_QP_ACCESS_ERR = 3;
    public static final int EVENT_DEVICE_FATAL = 8;
    public static final int EVENT_PORT_ERR = 10;
    public static final int EVENT_SRQ_ERR = 14;
    public static final int EVENT_QP_LAST_WQE_REACHED = 16;

    private VerbsLayout() {}
}
