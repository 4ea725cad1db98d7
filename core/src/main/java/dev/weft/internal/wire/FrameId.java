package dev.weft.internal.wire;

/** The ids of UCP's frames, which UCX calls active message ids. Those from 64 are exchanged only between Weft peers. */
public final class FrameId {
    public static final int WIREUP = 1;
    public static final int EAGER_ONLY = 2;
    public static final int EAGER_FIRST = 3;
    public static final int EAGER_MIDDLE = 4;
    public static final int SYNC_ONLY = 6;
    public static final int SYNC_FIRST = 7;
    public static final int SYNC_ACK = 8;
    public static final int ANNOUNCE = 9;
    public static final int ANNOUNCE_ACK = 10;
    public static final int READY = 11;
    public static final int DATA = 12;
    public static final int STREAM = 15;
    public static final int PUT = 17;
    public static final int GET = 18;
    public static final int GET_REPLY = 19;
    public static final int ATOMIC = 20;
    public static final int ATOMIC_REPLY = 21;
    public static final int WRITE_ACK = 22;
    public static final int ACTIVE_ONLY = 23;
    public static final int ACTIVE_FIRST = 24;
    public static final int ACTIVE_MIDDLE = 25;
    public static final int ACTIVE_ONLY_REPLY = 26;
    public static final int ACTIVE_FIRST_NUMBERED = 27;
    public static final int ACTIVE_MIDDLE_NUMBERED = 28;

    public static final int FIRST_PRIVATE = 64;
    public static final int CREDIT = 64;
    public static final int CREDIT_REQUEST = 65;

    public static final int CLOSE = 66;

    public static final int WITHDRAW = 67;

    /** Has no body. The sender half-closes its stream with it. */
    public static final int STREAM_END = 68;

    /** Laid out as {@link #PUT}, but not answered, because more frames of the same put follow. */
    public static final int PUT_PART = 69;

    public static final int PUT_NOTICE = 70;
    public static final int REFUSAL = 71;

    // With Feature.FAIR_SHARES.
    public static final int CREDIT_RETURN = 72;
    public static final int WITHHELD = 73;
    public static final int QUERY = 74;
    public static final int QUERY_REPLY = 75;
    public static final int TAKE = 76;

    // With Feature.WITHDRAWAL.
    public static final int READ_CONFIRM = 77;

    // With Feature.CROSS_MEMORY.
    public static final int OFFER = 78;
    public static final int OFFER_REPLY = 79;
    public static final int OFFER_CONFIRM = 80;

    // With Feature.BATCHES.
    public static final int BATCH = 81;

    /** Records of a TLS handshake, by which secured workers authenticate a lane that has no TLS of its own. */
    public static final int HANDSHAKE = 82;

    // With Feature.LANE_GROUPS. They concern one lane of a group, and have no position in its stream.
    public static final int GROUP_START = 83;
    public static final int GROUP_JOIN = 84;
    public static final int GROUP_JOIN_REPLY = 85;
    public static final int GROUP_SEEK = 86;
    public static final int GROUP_ACK = 87;
    public static final int GROUP_ACK_REQUEST = 88;
    public static final int GROUP_PADDING = 89;
    public static final int GROUP_LEAVE = 90;
    public static final int GROUP_END = 91;

    // With Feature.HEARTBEATS. PONG has no body.
    public static final int PING = 92;
    public static final int PONG = 93;

    // With Feature.DRAINING. DRAIN has no body.
    public static final int DRAIN = 94;
    public static final int DRAINED = 95;

    private FrameId() {}

    public static boolean isGroupFrame(int frameId) {
        return frameId >= GROUP_START && frameId <= GROUP_END;
    }

    /** Returns the {@link Feature} without which a Weft peer may not send this frame, or 0. */
    public static int featureOf(int frameId) {
        return switch (frameId) {
            case CREDIT_RETURN, WITHHELD, QUERY, QUERY_REPLY, TAKE -> Feature.FAIR_SHARES;
            case READ_CONFIRM -> Feature.WITHDRAWAL;
            case OFFER, OFFER_REPLY, OFFER_CONFIRM -> Feature.CROSS_MEMORY;
            case BATCH -> Feature.BATCHES;
            case GROUP_START -> Feature.LANE_GROUPS;
            case PING, PONG -> Feature.HEARTBEATS;
            case DRAIN, DRAINED -> Feature.DRAINING;
            default -> 0;
        };
    }
}
