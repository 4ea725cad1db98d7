package dev.weft.internal.worker;

import dev.weft.Status;
import dev.weft.internal.bulk.DataFrames;
import dev.weft.internal.protocol.active.ActiveReceiver;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.protocol.rendezvous.MessageSend;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.protocol.rma.AtomicAccess;
import dev.weft.internal.protocol.rma.RegionServer;
import dev.weft.internal.protocol.tag.OfferReceiver;
import dev.weft.internal.protocol.tag.TagReceiver;
import dev.weft.internal.protocol.tag.TagSender;
import dev.weft.internal.protocol.tag.WithheldSearches;
import dev.weft.internal.session.FrameHandler;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CloseFrame;
import dev.weft.internal.wire.EndpointFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Passes each frame to its protocol, by the frame's id. */
final class FrameRouter implements FrameHandler {
    private final Engine engine;
    private final TagReceiver tagReceiver;
    private final OfferReceiver offers;
    private final ActiveReceiver activeReceiver;
    private final RegionServer regions;
    private final RendezvousReceiver rendezvous;
    private final WithheldSearches searches;
    private final DataFrames dataFrames = new DataFrames();

    FrameRouter(Engine engine) {
        this.engine = engine;
        tagReceiver = new TagReceiver(engine.state, engine.tags);
        offers = new OfferReceiver(tagReceiver, engine.tags, engine.tagSender);
        activeReceiver = engine.activeReceiver;
        regions = engine.regions;
        rendezvous = engine.rendezvous;
        searches = engine.tags.searches;
    }

    @Override
    public Eager eager() {
        return tagReceiver;
    }

    /**
     * This is longer than the 325 bytes that the JIT inlines, and should stay so. Inlined, it would put a user's handler so
     * deep that the JIT stopped inlining its accesses to memory.
     */
    @Override
    public int onFrame(LaneReceiver receiver, int frameId, long body, int length) {
        if (frameId == FrameId.ACTIVE_ONLY || frameId == FrameId.ACTIVE_ONLY_REPLY) {
            return activeReceiver.onWhole(receiver, frameId == FrameId.ACTIVE_ONLY_REPLY, body, length);
        }
        return switch (frameId) {
            case FrameId.SYNC_ONLY -> tagReceiver.onWhole(receiver, true, body, length);
            case FrameId.SYNC_ACK -> {
                TagSender.onMatched(receiver.sessionOfAnswer(body, length), body, length);
                yield LaneEvents.CONSUMED;
            }
            case FrameId.EAGER_FIRST, FrameId.SYNC_FIRST ->
                tagReceiver.onFirst(receiver, frameId == FrameId.SYNC_FIRST, body, length);
            case FrameId.EAGER_MIDDLE -> tagReceiver.onMiddle(receiver, body, length);
            case FrameId.DATA, FrameId.GET_REPLY -> DataFrames.onData(receiver, frameId, body, length);
            case FrameId.ACTIVE_MIDDLE, FrameId.ACTIVE_MIDDLE_NUMBERED ->
                activeReceiver.onMiddle(receiver, body, length);
            case FrameId.ANNOUNCE -> onAnnounce(receiver, body, length);
            case FrameId.STREAM ->
                endpointOf(receiver.sessionNamed(EndpointFrame.readEndpointId(body, length)))
                        .streamReader()
                        .onData(receiver, body + EndpointFrame.HEADER, length - EndpointFrame.HEADER);
            case FrameId.PUT -> regions.onPut(receiver, true, body, length);
            case FrameId.GET -> regions.onGet(receiver, body, length);
            case FrameId.ATOMIC -> regions.onAtomic(receiver, body, length);
            default -> {
                if (frameId >= FrameId.FIRST_PRIVATE) {
                    yield onWeftFrame(receiver, frameId, body, length);
                }
                onUnrefusableFrame(receiver, frameId, body, length);
                yield LaneEvents.CONSUMED;
            }
        };
    }

    private int onAnnounce(LaneReceiver receiver, long body, int length) {
        AnnounceFrame.check(length, 0);
        Session session = receiver.sessionNamed(AnnounceFrame.endpointId(body));
        Announcement announcement = rendezvous.onAnnounce(session, body, length);
        int verdict = AnnounceFrame.kind(body) == AnnounceFrame.TAGGED
                ? tagReceiver.onAnnounce(receiver, announcement, body)
                : activeReceiver.onAnnounce(receiver, body, length);
        if (verdict == LaneEvents.REFUSED) {
            // The lane will deliver the frame again.
            rendezvous.forget(session, AnnounceFrame.requestId(body));
        }
        return verdict;
    }

    /** Takes the rarer ones of UCP's frames, which never pause a lane. */
    private void onUnrefusableFrame(LaneReceiver receiver, int frameId, long body, int length) {
        switch (frameId) {
            case FrameId.WIREUP -> {
                receiver.countWireupFrame();
                engine.connector.onWireup(receiver, body, length);
            }

            case FrameId.ANNOUNCE_ACK ->
                MessageSend.onAcknowledged(receiver.sessionOfAnswer(body, length), body, length);
            case FrameId.READY -> MessageSend.onReady(receiver.sessionOfAnswer(body, length), body, length);

            case FrameId.ATOMIC_REPLY -> AtomicAccess.onReply(receiver.sessionOfAnswer(body, length), body, length);
            case FrameId.WRITE_ACK ->
                receiver.sessionNamed(EndpointFrame.readEndpointId(body, length))
                        .flushes
                        .onWriteAnswered(Status.OK);
            case FrameId.ACTIVE_FIRST, FrameId.ACTIVE_FIRST_NUMBERED -> activeReceiver.onFirst(receiver, body, length);
            default -> throw unknown(frameId);
        }
    }

    private int onWeftFrame(LaneReceiver receiver, int frameId, long body, int length) {
        Session session = receiver.session();
        if (frameId == FrameId.GROUP_JOIN && session.isAnonymous()) {
            engine.connector.onJoin(receiver, body, length);
            return LaneEvents.CONSUMED;
        }
        if (!session.isWeft() || !session.isConnected() || !session.has(FrameId.featureOf(frameId))) {
            throw unknown(frameId);
        }
        return switch (frameId) {
            case FrameId.BATCH -> tagReceiver.onBatch(session, body, length);
            case FrameId.OFFER -> offers.onOffer(receiver, body, length);
            case FrameId.OFFER_REPLY -> OfferReceiver.onReply(session, body, length);
            case FrameId.OFFER_CONFIRM -> offers.onConfirm(receiver, body, length);
            default -> {
                onUnrefusableWeftFrame(receiver, frameId, body, length);
                yield LaneEvents.CONSUMED;
            }
        };
    }

    private void onUnrefusableWeftFrame(LaneReceiver receiver, int frameId, long body, int length) {
        Session session = receiver.session();
        switch (frameId) {
            case FrameId.CREDIT -> {
                engine.connector.onGrant(receiver);
                session.credit.onGrant(body, length);
            }
            case FrameId.GROUP_START -> engine.connector.onGroupStart(receiver, body, length);
            case FrameId.CREDIT_REQUEST -> session.grants.onRequest(body, length);
            case FrameId.CREDIT_RETURN -> session.grants.onReturn(body, length);
            case FrameId.WITHHELD -> searches.onWithheld(session, body, length);
            case FrameId.QUERY -> engine.tagSender.onQuery(session, body, length);
            case FrameId.QUERY_REPLY -> searches.onReply(session, body, length);
            case FrameId.TAKE -> TagSender.onTake(session, body, length);
            case FrameId.READ_CONFIRM -> rendezvous.onConfirm(session, body, length);
            case FrameId.WITHDRAW -> {
                searches.onWithdraw(session, body, length);
                rendezvous.onWithdraw(session, body, length);
            }
            case FrameId.PUT_PART -> regions.onPut(receiver, false, body, length);
            case FrameId.PUT_NOTICE -> regions.onNotice(session, body, length);
            case FrameId.PING -> session.liveness.onPing(body, length);
            case FrameId.PONG -> {}
            case FrameId.DRAIN -> session.drain.onDrain();
            case FrameId.DRAINED -> session.drain.onDrained(body, length);
            case FrameId.REFUSAL -> DataFrames.onRefusal(session, body, length);
            case FrameId.STREAM_END -> endpointOf(session).streamReader().onFinished();
            case FrameId.CLOSE -> endpointOf(session).onPeerClosed(CloseFrame.readFrameCount(body, length));
            default -> throw unknown(frameId);
        }
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(LaneReceiver receiver, int frameId, long header, int length) {
        return frameId == FrameId.DATA || frameId == FrameId.GET_REPLY
                ? dataFrames.receiveTarget(receiver, frameId, header, length)
                : null;
    }

    private DefaultEndpoint endpointOf(Session session) {
        return Objects.requireNonNull(engine.endpoints.get(session));
    }

    private static MalformedException unknown(int frameId) {
        return new MalformedException("frame " + frameId + " is unknown, or has no place on this connection");
    }
}
