package dev.weft;

/** How an active message is sent. Immutable. */
public final class ActiveOptions {
    /** No reply endpoint; the size decides whether the data travels with the message. */
    public static final ActiveOptions NO_REPLY = new ActiveOptions(false, false, false);

    /** As {@link #NO_REPLY}, and the handler gets a {@linkplain ActiveMessage#replyEndpoint() reply endpoint}. */
    public static final ActiveOptions REPLY = new ActiveOptions(true, false, false);

    private final boolean reply;
    private final boolean eager;
    private final boolean rendezvous;

    private ActiveOptions(boolean reply, boolean eager, boolean rendezvous) {
        this.reply = reply;
        this.eager = eager;
        this.rendezvous = rendezvous;
    }

    /**
     * Sends the data with the message whatever its size, unless it needs several frames and the receiver is a Weft peer
     * that has no room for it.
     */
    public ActiveOptions withEager() {
        return new ActiveOptions(reply, true, false);
    }

    /** Leaves the data with the sender until the handler fetches it, whatever its size. */
    public ActiveOptions withRendezvous() {
        return new ActiveOptions(reply, false, true);
    }

    /** Tells whether the handler gets a reply endpoint. */
    public boolean hasReply() {
        return reply;
    }

    /** Tells whether {@link #withEager()} was chosen. */
    public boolean isEager() {
        return eager;
    }

    /** Tells whether {@link #withRendezvous()} was chosen. */
    public boolean isRendezvous() {
        return rendezvous;
    }
}
