package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.memory.Payload;
import dev.weft.internal.protocol.rendezvous.MessageReceive;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Session;
import org.jspecify.annotations.Nullable;

/** A tagged receive that has not found its message at the head of a lane. */
final class TagReceive extends MessageReceive {
    long tag;
    long mask;

    /** The only peer whose messages it takes, or null for any. */
    @Nullable
    Session from;

    /** Its place in the order of posting. */
    long sequence;

    /** Whether it is among the {@link PostedReceives}. */
    boolean posted;

    /** Its index in its {@link ReceiveQueue}. */
    int queueSlot;

    /** Whether it is in the table that {@link MaskedReceives} shares between masks. */
    boolean inSharedTable;

    /** Whether the user has tried to cancel it since it matched, so that it must not be posted again. */
    boolean cancelRequested;

    private final TagMatcher matcher;

    TagReceive(DefaultRequest request, RendezvousReceiver rendezvous, TagMatcher matcher) {
        super(request, rendezvous);
        this.matcher = matcher;
    }

    static TagReceive begin(DefaultRequest request, TagMatcher matcher, long tag, long mask) {
        TagReceive known = request.reuseState(TagReceive.class);
        TagReceive receive =
                known != null ? known : request.addState(new TagReceive(request, matcher.rendezvous, matcher));
        receive.beginWithoutPeer(OperationKind.RECEIVE);
        receive.tag = tag;
        receive.mask = mask;
        return receive;
    }

    /** Keeps it to one peer's messages, which it names even if it fails. */
    void limitTo(Session peer) {
        from = peer;
        request.setSource(peer);
    }

    boolean matches(@Nullable Session sender, long messageTag) {
        return TagPattern.matches(tag, mask, messageTag) && (from == null || from == sender);
    }

    /** Sets the sender and the tag that the request reports. */
    void report(@Nullable Session sender, long messageTag) {
        request.setSource(sender);
        request.setTag(messageTag);
    }

    @Override
    protected String describe() {
        return " of tag 0x" + Long.toHexString(tag) + " under mask 0x" + Long.toHexString(mask)
                + (from == null && posted ? ", from any peer" : "");
    }

    @Override
    public void complete() {
        if (from != null) {
            from = null;
        }
        super.complete();
    }

    /** Copies the next bytes of an eager message, as far as the buffer goes. */
    void append(long source, long count) {
        long fitting = Math.min(count, expected() - transferred());
        if (fitting > 0 && !payload.write(transferred(), source, fitting)) {
            recordError(Payload.UNUSABLE);
        }
        addTransferred(fitting);
    }

    @Override
    protected void cancel() {
        cancelRequested = true;
        if (posted) {
            matcher.posted.withdraw(this);
            fail(Status.CANCELLED);
        }
    }
}
