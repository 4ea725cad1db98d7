package dev.weft.internal.worker;

import dev.weft.Endpoint;
import dev.weft.OperationKind;
import dev.weft.Status;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.protocol.active.ActiveReceiver;
import dev.weft.internal.protocol.active.Handlers;
import dev.weft.internal.protocol.rendezvous.Announcement;
import dev.weft.internal.protocol.rendezvous.Fetches;
import dev.weft.internal.protocol.rendezvous.RendezvousReceiver;
import dev.weft.internal.protocol.rendezvous.RendezvousSender;
import dev.weft.internal.protocol.rma.Attachments;
import dev.weft.internal.protocol.rma.RegionServer;
import dev.weft.internal.protocol.rma.RegionTable;
import dev.weft.internal.protocol.rma.RemoteSender;
import dev.weft.internal.protocol.stream.StreamReader;
import dev.weft.internal.protocol.tag.TagMatcher;
import dev.weft.internal.protocol.tag.TagReceiver;
import dev.weft.internal.protocol.tag.TagSender;
import dev.weft.internal.protocol.tag.WithheldSends;
import dev.weft.internal.session.EagerSink;
import dev.weft.internal.session.Guard;
import dev.weft.internal.session.Hub;
import dev.weft.internal.session.Inlet;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Owner;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.CloseFrame;
import dev.weft.internal.wire.EndpointFrame;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wireup.Connection;
import dev.weft.internal.wireup.Connector;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Puts one worker's layers together, and passes each frame and event from the links to its protocol. */
final class Engine implements Owner {
    final Hub hub;
    final Fabric fabric;
    final Connector connector;
    final TagMatcher tags;
    final Handlers handlers;
    final RegionServer regions;
    final Progress progress;

    private final TagReceiver tagReceiver;
    private final ActiveReceiver activeReceiver;

    Engine(Settings settings, Fabric.Factory fabrics, RegionTable regionTable) {
        hub = new Hub(this, settings, regionTable.shared, fabrics.newSeed());
        long uuid = hub.random.nextLong();
        fabric = fabrics.open(new Fabric.Host(uuid, this::onAccepted));
        connector = new Connector(hub, fabric, uuid);
        tags = new TagMatcher(hub);
        tagReceiver = new TagReceiver(hub, tags);
        handlers = new Handlers(hub);
        activeReceiver = new ActiveReceiver(hub, handlers);
        regions = new RegionServer(hub, regionTable);
        progress = new Progress(hub, fabric);
    }

    private void onAccepted(Lane lane) {
        connector.onAccepted(lane);
    }

    @Override
    public EagerSink eagerSink() {
        return tagReceiver;
    }

    @Override
    public int onFrame(Inlet inlet, int frameId, long body, int length) {
        if (frameId == FrameId.ACTIVE_ONLY || frameId == FrameId.ACTIVE_ONLY_REPLY) {
            return activeReceiver.onWhole(inlet, frameId == FrameId.ACTIVE_ONLY_REPLY, body, length);
        }
        return switch (frameId) {
            case FrameId.SYNC_ONLY -> tagReceiver.onWholeSync(inlet, body, length);
            case FrameId.SYNC_ACK -> {
                TagSender.onMatched(inlet.answering(body, length), body, length);
                yield LaneEvents.CONSUMED;
            }
            case FrameId.EAGER_FIRST, FrameId.SYNC_FIRST -> tagReceiver.onFirst(inlet, frameId, body, length);
            case FrameId.ANNOUNCE -> onAnnounce(inlet, body, length);
            case FrameId.STREAM -> StreamReader.onData(inlet, body, length);
            case FrameId.PUT -> regions.onPut(inlet, true, body, length);
            case FrameId.GET -> regions.onGet(inlet, body, length);
            case FrameId.ATOMIC -> regions.onAtomic(inlet, body, length);
            default -> {
                if (frameId < FrameId.FIRST_PRIVATE) {
                    onUnrefusableFrame(inlet, frameId, body, length);
                } else {
                    onPrivateFrame(inlet, frameId, body, length);
                }
                yield LaneEvents.CONSUMED;
            }
        };
    }

    private int onAnnounce(Inlet inlet, long body, int length) {
        AnnounceFrame.check(length, 0);
        Link link = inlet.named(AnnounceFrame.endpointId(body));
        Announcement announcement = RendezvousReceiver.onAnnounce(link, body, length);
        int verdict = AnnounceFrame.kind(body) == AnnounceFrame.TAGGED
                ? tagReceiver.onAnnounce(inlet, announcement, body)
                : activeReceiver.onAnnounce(inlet, body, length);
        if (verdict == LaneEvents.REFUSED) {
            // The frame will come again.
            RendezvousReceiver.forget(link, AnnounceFrame.requestId(body));
        }
        return verdict;
    }

    private void onUnrefusableFrame(Inlet inlet, int frameId, long body, int length) {
        switch (frameId) {
            case FrameId.WIREUP -> connector.onWireup(inlet, body, length);
            case FrameId.EAGER_MIDDLE -> tagReceiver.onMiddle(inlet, body, length);
            case FrameId.ANNOUNCE_ACK -> RendezvousSender.onAcknowledged(inlet.answering(body, length), body, length);
            case FrameId.READY -> RendezvousSender.onReady(inlet.answering(body, length), body, length);
            case FrameId.DATA, FrameId.GET_REPLY ->
                Fetches.onData(inlet.answering(body, length), frameId, body, length);
            case FrameId.ATOMIC_REPLY -> RemoteSender.onAtomicReply(inlet.answering(body, length), body, length);
            case FrameId.WRITE_ACK ->
                inlet.named(EndpointFrame.readEndpointId(body, length)).flushes.onWriteAnswered(Status.OK);
            case FrameId.ACTIVE_FIRST, FrameId.ACTIVE_FIRST_NUMBERED -> activeReceiver.onFirst(inlet, body, length);
            case FrameId.ACTIVE_MIDDLE, FrameId.ACTIVE_MIDDLE_NUMBERED -> activeReceiver.onMiddle(inlet, body, length);
            default -> throw unknown(frameId);
        }
    }

    private void onPrivateFrame(Inlet inlet, int frameId, long body, int length) {
        Link link = inlet.link();
        if (!link.isWeft() || !link.isConnected() || !link.has(FrameId.featureOf(frameId))) {
            throw unknown(frameId);
        }
        switch (frameId) {
            case FrameId.CREDIT -> link.credit.onGrant(body, length);
            case FrameId.CREDIT_REQUEST -> link.grants.onRequest(body, length);
            case FrameId.CREDIT_RETURN -> link.grants.onReturn(body, length);
            case FrameId.WITHHELD -> tags.searches.onWithheld(link, body, length);
            case FrameId.QUERY -> WithheldSends.onQuery(link, body, length);
            case FrameId.QUERY_REPLY -> tags.searches.onReply(link, body, length);
            case FrameId.TAKE -> WithheldSends.onTake(link, body, length);
            case FrameId.READ_CONFIRM -> RendezvousReceiver.onConfirm(link, body, length);
            case FrameId.WITHDRAW -> {
                tags.searches.onWithdraw(link, body, length);
                RendezvousReceiver.onWithdraw(link, body, length);
            }
            case FrameId.PUT_PART -> regions.onPut(inlet, false, body, length);
            case FrameId.PUT_NOTICE -> regions.onNotice(link, body, length);
            case FrameId.REFUSAL -> Fetches.onRefusal(link, body, length);
            case FrameId.STREAM_END -> StreamReader.of(link).endWith(Status.END_OF_STREAM);
            case FrameId.CLOSE -> {
                link.flushes.onPeerHasRead(CloseFrame.readFrameCount(body, length));
                StreamReader.of(link).endWith(Status.END_OF_STREAM);
                Connection.of(link).onPeerClosed();
            }
            default -> throw unknown(frameId);
        }
    }

    private static MalformedException unknown(int frameId) {
        return new MalformedException("frame " + frameId + " is unknown, or has no place on this connection");
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(Inlet inlet, int frameId, long header, int length) {
        return frameId == FrameId.DATA || frameId == FrameId.GET_REPLY
                ? Fetches.receiveTarget(inlet, frameId, header, length)
                : null;
    }

    @Override
    public void onEnded(Link link) {
        tags.onEnded(link);
        activeReceiver.onEnded(link);
        handlers.onEnded(link);
        RendezvousReceiver.onEnded(link);
        Attachments.onEnded(link);
        if (link.stream != null) {
            StreamReader.of(link).endWith(link.status());
            if (!link.isAnonymous() && !Connection.of(link).mayBeRead()) {
                StreamReader.of(link).abandon();
            } else if (link.account.unreadStreamBytes() > 0) {
                UnreadBytes.freeWhenUnreachable(this, link);
            }
        }
    }

    @Override
    public void onHeldBackChanged(Link link) {
        tags.searches.onHeldBackChanged(link);
    }

    @Override
    public boolean awaitsMessage() {
        return tags.awaitsMessage();
    }

    @Override
    public boolean awaitsIntroduction() {
        return connector.awaitsNativeReply();
    }

    @Override
    public void abandonStream(Link link) {
        if (link.stream != null && !hub.guard.isClosed()) {
            StreamReader.of(link).abandon();
        }
    }

    @Override
    public Endpoint newEndpoint(Link link) {
        return new DefaultEndpoint(link);
    }

    @Override
    public void cancel(Operation operation) {
        operation.cancelWanted = true;
        Link link = operation.link();
        if (operation.stage == Stage.POSTED) {
            tags.cancel(operation);
        } else if (link == null) {
            return;
        } else if (operation.stage == Stage.READING) {
            StreamReader.of(link).cancel(operation);
        } else if (operation.stage == Stage.UNSENT) {
            operation.fail(Status.CANCELLED);
            link.outlet.wake();
        } else if (operation.stage == Stage.WITHHELD) {
            WithheldSends.cancel(link, operation);
        } else if (operation.kind() == OperationKind.SEND || operation.kind() == OperationKind.ACTIVE_SEND) {
            RendezvousSender.cancel(link, operation);
        }
    }

    @Override
    public EventLoop loop() {
        return fabric.loop();
    }

    @Override
    public boolean progressCanWait() {
        return !hub.choresDue && fabric.loop().canWait();
    }

    @Override
    public void progressUnlessInCallback() {
        if (!progress.isRunning()) {
            progress.run();
        }
    }

    @Override
    public boolean await(BooleanSupplier condition, Duration timeout, boolean untilWoken) {
        Guard.Token token = hub.guard.enter();
        try {
            return progress.await(condition, timeout, untilWoken);
        } finally {
            token.exit();
        }
    }

    /** Ends every link and request, runs their callbacks, and frees everything. */
    void shutDown() {
        Status reason = Status.CANCELLED.withDetail("the worker was closed");
        hub.guard.close();
        progress.drainTransports();
        connector.close();
        for (int slot = 0; slot < hub.links.slots(); slot++) {
            Link link = hub.links.at(slot);
            if (link != null) {
                link.release();
                link.end(reason);
            }
        }
        tags.cancelAll(reason);
        progress.finish();
        // A call may be the lifeline of a lane whose last frames are still on their way.
        fabric.transports().forEach(Transport::close);
        fabric.connectionManager().close();
        fabric.loop().close();
        hub.pool.close();
        hub.budget.close();
        handlers.clear();
    }
}
