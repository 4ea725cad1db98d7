package dev.weft.internal.io.rdma;

/**
 * The sizes, offsets and constants of work requests, their scatter-gather entries (SGEs) and work completions. They are
 * libibverbs' own, so that the data path converts nothing. A test compares each with the real headers.
 */
public final class WorkLayout {
    public static final int SGE_SIZE = 16;
    public static final int SGE_ADDRESS = 0;
    public static final int SGE_LENGTH = 8;
    public static final int SGE_LOCAL_KEY = 12;

    public static final int RECEIVE_SIZE = 32;
    public static final int SEND_SIZE = 128;

    // Send and receive requests start alike.
    public static final int REQUEST_ID = 0;
    public static final int REQUEST_NEXT = 8;
    public static final int REQUEST_SGE_LIST = 16;
    public static final int REQUEST_SGE_COUNT = 24;

    public static final int SEND_OPERATION = 28;
    public static final int SEND_FLAGS = 32;
    public static final int SEND_REMOTE_ADDRESS = 40;
    public static final int SEND_REMOTE_KEY = 48;
    public static final int SEND_ATOMIC_OPERAND = 48;
    public static final int SEND_ATOMIC_REPLACEMENT = 56;
    public static final int SEND_ATOMIC_KEY = 64;

    public static final int OPERATION_WRITE = 0;
    public static final int OPERATION_SEND = 2;
    public static final int OPERATION_READ = 4;
    public static final int OPERATION_COMPARE_AND_SWAP = 5;
    public static final int OPERATION_FETCH_AND_ADD = 6;

    public static final int FLAG_SIGNALLED = 2;
    public static final int FLAG_SOLICITED = 4;
    public static final int FLAG_INLINE = 8;

    public static final int COMPLETION_SIZE = 48;
    public static final int COMPLETION_ID = 0;
    public static final int COMPLETION_STATUS = 8;
    public static final int COMPLETION_LENGTH = 20;
    public static final int COMPLETION_QUEUE_PAIR = 28;

    public static final int STATUS_TOO_LONG = 1;
    public static final int STATUS_LOCAL_PROTECTION = 4;
    public static final int STATUS_FLUSHED = 5;
    public static final int STATUS_REMOTE_INVALID = 9;
    public static final int STATUS_REMOTE_ACCESS = 10;
    public static final int STATUS_RETRIES_EXCEEDED = 12;

    private WorkLayout() {}
}
