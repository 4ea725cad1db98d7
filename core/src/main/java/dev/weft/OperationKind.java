package dev.weft;

/** Which operation a {@link Completion} reports. Immutable. Compare by identity; later releases may add kinds. */
public final class OperationKind {
    /** A request that has not been used yet. */
    public static final OperationKind NONE = new OperationKind("none");

    /** A tagged send, synchronous or not. */
    public static final OperationKind SEND = new OperationKind("send");

    /** A tagged receive. */
    public static final OperationKind RECEIVE = new OperationKind("receive");

    /** A probe that found a message. */
    public static final OperationKind PROBE = new OperationKind("probe");

    /** The sending of an active message. */
    public static final OperationKind ACTIVE_SEND = new OperationKind("active send");

    /** The receiving of an active message's data. */
    public static final OperationKind ACTIVE_RECEIVE = new OperationKind("active receive");

    /** A stream send, or {@link ByteStream#finish()}. */
    public static final OperationKind STREAM_SEND = new OperationKind("stream send");

    /** A stream receive. */
    public static final OperationKind STREAM_RECEIVE = new OperationKind("stream receive");

    /** A put. */
    public static final OperationKind PUT = new OperationKind("put");

    /** A get. */
    public static final OperationKind GET = new OperationKind("get");

    /** An atomic, whether or not it fetches a value. */
    public static final OperationKind ATOMIC = new OperationKind("atomic");

    /** A peer's {@link RemoteRegion#putWithData} into local memory. */
    public static final OperationKind REMOTE_WRITE = new OperationKind("remote write");

    /** A flush. */
    public static final OperationKind FLUSH = new OperationKind("flush");

    /** A graceful close. */
    public static final OperationKind CLOSE = new OperationKind("close");

    private final String name;

    private OperationKind(String name) {
        this.name = name;
    }

    @Override
    public String toString() {
        return name;
    }
}
