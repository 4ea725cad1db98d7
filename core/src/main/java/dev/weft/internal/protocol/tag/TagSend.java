package dev.weft.internal.protocol.tag;

import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.bulk.CrossMemoryPath;
import dev.weft.internal.bulk.PathChoice;
import dev.weft.internal.protocol.rendezvous.MessageSend;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.session.Credit;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Fragmenter;
import dev.weft.internal.session.Offers;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.SendQueue;
import dev.weft.internal.session.Session;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CreditFrame;
import dev.weft.internal.wire.EagerFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.OfferFrame;
import dev.weft.internal.wire.WithheldFrame;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A tagged send that needs more than one short frame, or has to wait. Its first frame fixes its place in matching.
 * Where cross-memory attach is faster, an eager one is {@linkplain OfferFrame offered} instead of copied.
 */
final class TagSend extends MessageSend {
    private final TagSender sender;

    /** Whether it is synchronous and the peer has not acknowledged a match yet. */
    private boolean awaitsMatch;

    /** Ties its fragments together. */
    private long messageId;

    /** Whether it has been offered, and has not gone on since. */
    private boolean offered;

    /** Whether the peer has read the offered message, so that it needs a confirmation instead of the data. */
    private boolean read;

    /** Its entry among the withheld sends, while it is one. */
    private WithheldSends.@Nullable Entry withheld;

    private TagSend(DefaultRequest request, TagSender sender) {
        super(request, sender.paths);
        this.sender = sender;
    }

    static TagSend begin(DefaultRequest request, TagSender sender, Session session, long tag, boolean sync) {
        TagSend known = request.reuseState(TagSend.class);
        TagSend send = known != null ? known : request.addState(new TagSend(request, sender));
        send.beginSend(OperationKind.SEND, session, tag);
        send.awaitsMatch = sync;
        send.offered = false;
        send.read = false;
        return send;
    }

    long tag() {
        return request.tag();
    }

    @Override
    protected Flow advanceEager(Session session) {
        if (isStarted()) {
            offered = false;
            // If the buffer has gone since it was read, sending it fails as for any other message.
            return read && payload.isUsable() ? confirmOffer(session) : sendMiddle(session);
        }
        if (withheld == null) {
            return session.credit.isHeldBack() ? withhold(session) : sendFirst(session);
        }
        Flow flow = sendFirst(session);
        if (flow != Flow.BLOCKED) {
            leaveWithheld();
        }
        return flow;
    }

    private Flow sendFirst(Session session) {
        long cost = CreditFrame.cost(payload.length());
        Credit.Admission admission = payload.length() >= session.sendQueue.rendezvousThreshold()
                ? Credit.Admission.RENDEZVOUS
                : session.credit.admit(cost);
        if (admission == Credit.Admission.EAGER) {
            return shouldOffer(session) ? offer(session, cost) : sendFirstEager(session, cost);
        }
        if (admission == Credit.Admission.WAIT) {
            return Flow.BLOCKED;
        }
        return announce(session, AnnounceFrame.TAGGED, tag(), MemorySegment.NULL);
    }

    private boolean shouldOffer(Session session) {
        Offers offers = session.sendQueue.offers;
        CrossMemoryPath path =
                offers.covers(payload.length()) && !awaitsMatch ? sender.paths.crossMemory(session) : null;
        if (path == null || !path.canExpose(payload)) {
            return false;
        }
        PathChoice choice = path.choiceFor(payload);
        if (choice != null) {
            choice.onStretch(offers.stretchOf(payload.length()));
        }
        return choosesDirect(choice) && !offers.isPeerSilent();
    }

    private Flow offer(Session session, long cost) {
        long body = session.sendQueue.reserve(FrameId.OFFER, OfferFrame.LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        messageId = session.worker.nextMessageId();
        OfferFrame.write(
                body, tag(), payload.length(), messageId, session.operations.publish(this), payload.runAddress(0));
        session.sendQueue.commit(this);
        session.credit.spend(cost);
        session.traffic.countEager(false);
        offered = true;
        session.sendQueue.offers.await(this);
        return Flow.DONE;
    }

    /** Takes an OFFER_REPLY frame. Its send may have stopped waiting for it, and even have ended. */
    static void onOfferReply(Session session, long body, int length) {
        Operation named = session.operations.find(OfferFrame.readRepliedId(body, length));
        int answer = OfferFrame.answer(body);
        TagSend send = named instanceof TagSend found && found.offered ? found : null;
        if (send != null) {
            send.offered = false;
            send.read = answer == OfferFrame.READ;
        }
        session.sendQueue.offers.onReply(send, answer == OfferFrame.REFUSED);
    }

    private Flow confirmOffer(Session session) {
        long body = session.sendQueue.reserve(FrameId.OFFER_CONFIRM, OfferFrame.CONFIRM_LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeMiddle(body, messageId, payload.length());
        session.sendQueue.commit(this);
        setTransferred(payload.length());
        session.traffic.countBytesSent(payload.length());
        return session.sendQueue.finish(this);
    }

    private Flow sendFirstEager(Session session, long cost) {
        SendQueue sendQueue = session.sendQueue;
        long length = payload.length();
        boolean whole = EagerFrame.headerLength(true, awaitsMatch) + length <= sendQueue.fragmentLength();
        if (!whole && !payload.isUsable()) {
            return sendQueue.failUnusable(this);
        }
        int headerLength = EagerFrame.headerLength(whole, awaitsMatch);
        int frameId = EagerFrame.id(whole, awaitsMatch);
        long body = sendQueue.fragmenter.reserve(this, frameId, headerLength, whole ? length : 0, length);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeTag(body, tag());
        if (!whole) {
            messageId = session.worker.nextMessageId();
            EagerFrame.writeFirst(body, length, messageId);
        }
        if (awaitsMatch) {
            EagerFrame.writeSync(body, headerLength, session.remoteId(), session.operations.publish(this));
        }
        if (!sendQueue.fragmenter.commit(this)) {
            return sendQueue.failUnusable(this);
        }
        session.credit.spend(cost);
        session.traffic.countEager(whole);
        return afterFragment(session);
    }

    private Flow sendMiddle(Session session) {
        Fragmenter fragmenter = session.sendQueue.fragmenter;
        long body = fragmenter.reserve(this, FrameId.EAGER_MIDDLE, EagerFrame.MIDDLE_HEADER, 0, remaining());
        if (body == 0) {
            return Flow.BLOCKED;
        }
        EagerFrame.writeMiddle(body, messageId, transferred());
        return fragmenter.commit(this) ? afterFragment(session) : session.sendQueue.failUnusable(this);
    }

    private Flow afterFragment(Session session) {
        if (remaining() > 0) {
            return Flow.MORE;
        }
        if (awaitsMatch) {
            session.operations.awaitById(this);
            return Flow.DONE;
        }
        return session.sendQueue.finish(this);
    }

    /** Takes a SYNC_ACK, which may come before the last fragment has gone. Returns false if none was due. */
    boolean onMatched(Session session, Status status) {
        if (!awaitsMatch || !isStarted() || isAnnounced()) {
            return false;
        }
        awaitsMatch = false;
        recordError(status);
        session.operations.forget(this);
        if (remaining() == 0) {
            session.sendQueue.finish(this);
        }
        return true;
    }

    /** Tells the peer of the message and sets it aside, because the peer has no room for it. */
    private Flow withhold(Session session) {
        long body = session.sendQueue.reserve(FrameId.WITHHELD, WithheldFrame.ENVELOPE_LENGTH);
        if (body == 0) {
            return Flow.BLOCKED;
        }
        writeEnvelope(session, body);
        session.sendQueue.commitUncounted();
        withheld = sender.withheldSends(session).add(this);
        session.sendQueue.withhold(this);
        return Flow.DONE;
    }

    void writeEnvelope(Session session, long body) {
        WithheldFrame.writeEnvelope(body, tag(), session.operations.publish(this), payload.length());
    }

    /** Takes a TAKE, after which the send goes on as if it had been announced. Returns false if it is not withheld. */
    boolean onTaken(Session session) {
        if (!leaveWithheld()) {
            return false;
        }
        awaitReceiver(session, false);
        session.sendQueue.wake();
        return true;
    }

    private boolean leaveWithheld() {
        WithheldSends.Entry entry = withheld;
        if (entry != null) {
            withheld = null;
            entry.remove();
        }
        return entry != null;
    }

    @Override
    protected void cancel() {
        if (leaveWithheld()) {
            withdraw(session());
        } else {
            super.cancel();
        }
    }

    @Override
    public void complete() {
        leaveWithheld();
        super.complete();
    }

    @Override
    protected String describe() {
        return " of tag 0x" + Long.toHexString(request.tag());
    }

    @Override
    protected String awaited() {
        return "a matching receive";
    }
}
