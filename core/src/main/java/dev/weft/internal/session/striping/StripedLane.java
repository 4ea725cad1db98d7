package dev.weft.internal.session.striping;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.ZeroCopy;
import dev.weft.internal.wire.FrameId;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of the socket on which a session sends to native UCX. Each DATA frame goes to the link that would deliver
 * it first, and every other frame keeps to the first socket, in order.
 *
 * <p>Native UCX counts a message's bytes, so a piece that came twice would complete a receive that still has a gap. Nothing
 * is therefore sent again: losing a socket with unconfirmed data ends the session, and losing any other is harmless.
 */
public final class StripedLane extends Lane implements ZeroCopy, LaneEvents {
    /** How much data within one tick makes it worth opening further sockets. */
    public static final long BULK_BYTES = 2 << 20;

    private static final long TICK_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Whom it tells what happens to the further links. */
    public interface Owner {
        /** Takes the end of a sentence that starts with the connection. */
        void onLinksChanged(String change);

        /** Says that data may be lost, so that the session has to end. The first socket goes on delivering. */
        void onDataLost(Status reason);
    }

    private final Stripe first;
    private final FurtherLink[] links;
    private final int mostFurtherLinks;
    private final Owner owner;
    private final Positions positions;
    private final EventLoop.Timer tick;
    private @Nullable LaneEvents events;

    /** The stripes that may carry data, starting with the first. */
    private final List<Stripe> stripes = new ArrayList<>();

    private int openLinks;
    private long bytesInTick;
    private boolean broken;
    private long joinedCount;
    private long lostCount;

    /** The stripe of the reserved frame, if that is DATA. */
    private @Nullable Stripe reserved;

    private int reservedLength;

    /**
     * Wraps a connected socket.
     *
     * @param further the routes to the peer's other addresses, best first
     * @param mostLinks how many links it may use, with the first
     */
    @SuppressWarnings("this-escape")
    public StripedLane(Lane socket, List<Route> further, int mostLinks, EventLoop loop, Owner owner) {
        this.owner = owner;
        first = new Stripe(socket, loop);
        stripes.add(first);
        positions = new Positions(socket);
        links = further.stream()
                .map(route -> new FurtherLink(this, route, loop))
                .toArray(FurtherLink[]::new);
        mostFurtherLinks = mostLinks - 1;
        tick = loop.newTimer(this::onTick);
        socket.bind(this);
    }

    @Override
    public long reserve(int frameId, int length) {
        reserved = frameId == FrameId.DATA ? soonest() : null;
        reservedLength = length;
        if (reserved == null) {
            return first.lane.reserve(frameId, length);
        }
        return broken ? 0 : reserved.lane.reserve(frameId, length);
    }

    private Stripe soonest() {
        Stripe best = first;
        double bestNanos = first.nanosToDeliver(frameLimit());
        for (int index = 1; index < stripes.size(); index++) {
            double nanos = stripes.get(index).nanosToDeliver(frameLimit());
            if (nanos < bestNanos) {
                best = stripes.get(index);
                bestNanos = nanos;
            }
        }
        return best;
    }

    @Override
    public boolean commit() {
        Stripe stripe = reserved;
        if (stripe == null) {
            return first.lane.commit();
        }
        long start = stripe.lane.position();
        stripe.lane.commit();
        return onData(stripe, start, reservedLength);
    }

    @Override
    public boolean commitZeroCopy(MemorySegment payload, long offset, int length, long epoch) {
        Stripe stripe = reserved;
        if (stripe == null) {
            return zeroCopyOf(first).commitZeroCopy(payload, offset, length, epoch);
        }
        long start = stripe.lane.position();
        zeroCopyOf(stripe).commitZeroCopy(payload, offset, length, epoch);
        return onData(stripe, start, reservedLength + length);
    }

    /** Returns whether the frame is released, which it is only with all before it: they may be of the same message. */
    private boolean onData(Stripe stripe, long start, int length) {
        stripe.dataBytes += length;
        stripe.used = true;
        if (stripe != first) {
            positions.insert(stripe.lane, start);
        }
        if (openLinks > 0) {
            stripe.onSent(start);
            // A frame that is not full ends its message, and nothing may follow it for a while.
            if (length < frameLimit()) {
                confirm();
            } else if (stripe.isConfirmationDue()) {
                stripe.confirm();
                first.confirm();
            }
        }
        countBulk(length);
        return released() >= position();
    }

    private void countBulk(int length) {
        if (!tick.isPending()) {
            tick.start(TICK_NANOS);
        }
        boolean wasBulk = bytesInTick >= BULK_BYTES;
        bytesInTick += length;
        if (!wasBulk && bytesInTick >= BULK_BYTES) {
            openLinks();
        }
    }

    private void openLinks() {
        for (FurtherLink link : links) {
            if (openLinks < mostFurtherLinks && !link.isOpen() && !link.isResting()) {
                link.open();
                listStripes();
            }
        }
    }

    private void onTick() {
        boolean resting = false;
        for (FurtherLink link : links) {
            link.onTick(bytesInTick >= BULK_BYTES);
            resting |= link.isResting();
        }
        listStripes();
        // The first socket cannot be opened and timed anew, as the others are once they have been passed over.
        if (!first.used) {
            first.forgetSpeed();
        }
        first.used = false;
        bytesInTick = 0;
        if (openLinks > 0) {
            confirm();
        }
        if (openLinks > 0 || resting) {
            tick.start(TICK_NANOS);
        }
    }

    private void listStripes() {
        stripes.clear();
        stripes.add(first);
        openLinks = 0;
        for (FurtherLink link : links) {
            Stripe joined = link.joinedStripe();
            if (joined != null) {
                stripes.add(joined);
            }
            openLinks += link.isOpen() ? 1 : 0;
        }
        // Otherwise the time until a link is next opened would count as the first socket's.
        if (!first.isIdle()) {
            first.confirm();
        }
    }

    void onJoined(FurtherLink link) {
        joinedCount++;
        listStripes();
        owner.onLinksChanged("has added " + link.route.description());
    }

    void onUnreachable() {
        listStripes();
        if (bytesInTick >= BULK_BYTES) {
            openLinks();
        }
    }

    void onDismissed(FurtherLink link) {
        owner.onLinksChanged("has closed " + link.route.description() + ", which was idle");
    }

    void onLost(FurtherLink link, Status reason, boolean hadData) {
        lostCount++;
        listStripes();
        owner.onLinksChanged("has lost " + link.route.description() + ": " + reason);
        if (hadData) {
            broken = true;
            owner.onDataLost(reason);
        } else {
            onProgress();
        }
    }

    /** Follows whatever may have made room on a stripe, or released or confirmed some of its frames. */
    void onProgress() {
        positions.dropConfirmed();
        events().onWritable();
    }

    @Override
    public void commitDeferred() {
        first.lane.commitDeferred();
    }

    @Override
    public void detachPayload() {
        stripes.forEach(stripe -> zeroCopyOf(stripe).detachPayload());
    }

    @Override
    public long position() {
        return positions.position();
    }

    @Override
    public long released() {
        return positions.released();
    }

    @Override
    public long confirmed() {
        return positions.confirmed();
    }

    @Override
    public void confirm() {
        for (int index = 0; index < stripes.size(); index++) {
            stripes.get(index).confirm();
        }
    }

    @Override
    public void close() {
        tick.cancel();
        for (FurtherLink link : links) {
            link.close();
        }
        first.lane.close();
    }

    @Override
    public List<String> memberNames() {
        return stripes.stream().map(stripe -> stripe.lane.name()).toList();
    }

    @Override
    public void describe(Map<String, Long> statistics) {
        statistics.put("lanesJoined", joinedCount);
        statistics.put("lanesLost", lostCount);
        for (int index = 0; index < stripes.size(); index++) {
            statistics.put("lane" + index + "BytesSent", stripes.get(index).dataBytes);
        }
    }

    @Override
    public String name() {
        return first.lane.name();
    }

    @Override
    public void bind(LaneEvents session) {
        events = session;
    }

    @Override
    public @Nullable InetAddress peerHost() {
        return first.lane.peerHost();
    }

    @Override
    public int frameLimit() {
        return first.lane.frameLimit();
    }

    @Override
    public long rendezvousThreshold() {
        return first.lane.rendezvousThreshold();
    }

    @Override
    public void resume() {
        first.lane.resume();
    }

    @Override
    public ZeroCopy zeroCopy() {
        return this;
    }

    @Override
    public int zeroCopyThreshold() {
        return zeroCopyOf(first).zeroCopyThreshold();
    }

    @Override
    public int directFrameLimit() {
        return frameLimit();
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        return events().onFrame(frameId, body, length);
    }

    @Override
    public @Nullable ReceiveTarget receiveTarget(int frameId, long header, int length) {
        return events().receiveTarget(frameId, header, length);
    }

    @Override
    public void onWritable() {
        first.measure();
        onProgress();
    }

    @Override
    public void onClosed(Status reason) {
        events().onClosed(reason);
    }

    private LaneEvents events() {
        return Objects.requireNonNull(events);
    }

    private static ZeroCopy zeroCopyOf(Stripe stripe) {
        return Objects.requireNonNull(stripe.lane.zeroCopy());
    }
}
