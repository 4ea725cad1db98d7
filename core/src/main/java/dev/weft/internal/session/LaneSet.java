package dev.weft.internal.session;

import dev.weft.Status;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.transport.SharedMemory;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of one session. All of them deliver to it, and one carries what it sends. There are several while the
 * wire-up tries routes, and with native UCX, which may send and receive on different sockets.
 */
public final class LaneSet {
    /** How long a native peer's other sockets may go on delivering after the first has ended. */
    private static final long DRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Session session;
    private final List<LaneReceiver> receivers = new ArrayList<>(1);
    private String sendLaneName = "";
    private @Nullable SharedMemory sharedMemory;
    private boolean pinned;
    private boolean resumes;

    /** What to run once the session has sent so many bytes. */
    private long bytesMark = Long.MAX_VALUE;

    private Runnable atMark = () -> {};

    /** The salt of the lane on which the peer's fragmented messages begin, or 0 before the first. */
    long firstFragmentSalt;

    /** Which sockets may join as {@link Rails}, or null if the peer cannot have any. */
    private @Nullable Predicate<Lane> railFilter = _ -> true;

    private EventLoop.@Nullable Timer draining;

    LaneSet(Session session) {
        this.session = session;
    }

    /** Starts to take a lane's frames. */
    public LaneReceiver add(Lane lane) {
        LaneReceiver receiver = new LaneReceiver(session, lane);
        receivers.add(receiver);
        lane.bind(receiver);
        return receiver;
    }

    /** As {@link LaneReceiver#moveTo}, for an anonymous session that may be draining, and so have no lane left. */
    void moveTo(Session named) {
        if (receivers.isEmpty()) {
            handOver(named.lanes);
        } else {
            receivers.getFirst().moveTo(named);
        }
    }

    /** Gives all of an anonymous session's lanes to another. */
    void handOver(LaneSet adopter) {
        for (LaneReceiver receiver : receivers) {
            receiver.setSession(adopter.session);
            adopter.receivers.add(receiver);
        }
        receivers.clear();
        if (firstFragmentSalt != 0) {
            adopter.firstFragmentSalt = firstFragmentSalt;
            firstFragmentSalt = 0;
        }
    }

    /** Lets only sockets from these hosts join as rails, besides those from a host that has a lane here already. */
    public void admitRailsFrom(List<InetAddress> hosts) {
        railFilter = rail -> {
            InetAddress host = rail.peerHost();
            return host != null && (hosts.contains(host) || anyMatch(known -> host.equals(known.lane.peerHost())));
        };
    }

    /** Says that a native peer has been offered one link only. */
    public void refuseRails() {
        railFilter = null;
    }

    boolean mayHaveRails() {
        return railFilter != null && !session.isWeft();
    }

    /** Tells whether a native peer is known to send on several sockets. */
    public boolean hasRails() {
        return receivers.size() > (session.isAnonymous() ? 1 : 2) && mayHaveRails();
    }

    boolean admitsRails(LaneSet rails) {
        Predicate<Lane> filter = railFilter;
        return filter != null
                && !session.isWeft()
                && !isMultiplexed()
                && !rails.isMultiplexed()
                && !rails.anyMatch(rail -> !filter.test(rail.lane));
    }

    /** Tells whether a native peer's answers may be on a socket that is still anonymous, since only its wire-up has come. */
    boolean mayLackRail() {
        if (session.isAnonymous() || !mayHaveRails()) {
            return false;
        }
        for (int index = 0; index < receivers.size(); index++) {
            if (receivers.get(index).hasCarriedOperations()) {
                return false;
            }
        }
        return true;
    }

    void remove(LaneReceiver receiver) {
        receivers.remove(receiver);
        if (isSendLane(receiver)) {
            sharedMemory = null;
            session.sendQueue.dropLane();
        }
    }

    /** Sends on this lane from now on. Priority frames go at once, and the user's operations once the session is connected. */
    public void sendOn(LaneReceiver receiver) {
        sendLaneName = receiver.lane.name();
        session.sendQueue.use(receiver.lane);
    }

    void onConnected() {
        sharedMemory = session.sendQueue.lane().sharedMemory();
    }

    /** Must precede whatever ties an operation to the send lane without a frame, such as its position or its direct access. */
    public void pinSendLane() {
        pinned = true;
    }

    /** Tells whether no operation depends on the send lane, so that another could take its place and nothing be lost. */
    public boolean isSendLaneReplaceable() {
        return !pinned && session.sendQueue.framesSent() == 0;
    }

    /** Runs a task from an event of the lane, once the session has sent this much and has had to wait for that lane. */
    public void onceSent(long bytes, Runnable task) {
        bytesMark = bytes;
        atMark = task;
    }

    void onWritable() {
        if (session.traffic.bytesSent() >= bytesMark && !session.isEnded()) {
            bytesMark = Long.MAX_VALUE;
            atMark.run();
        }
    }

    /** Puts a lane in the place of the only one, whose positions it continues. */
    public void replace(LaneReceiver only, Lane replacement) {
        bytesMark = Long.MAX_VALUE;
        LaneReceiver successor = only.successorOn(replacement);
        receivers.set(receivers.indexOf(only), successor);
        replacement.bind(successor);
        session.sendQueue.replaceLane(replacement);
    }

    /** Says that the session is to survive its lane, and so must do everything in frames. It precedes the connect. */
    public void setResumes() {
        resumes = true;
    }

    /** Closes every lane but one. */
    public void retainOnly(LaneReceiver chosen) {
        for (LaneReceiver receiver : List.copyOf(receivers)) {
            if (receiver != chosen) {
                receiver.close(Status.CANCELLED);
            }
        }
    }

    /** Ends an anonymous session that has lost a lane. The rest of a message may still be unread on a rail. */
    void endAnonymous(Status reason) {
        if (receivers.isEmpty() && !session.hasIncompleteMessages()) {
            session.end(reason);
        } else {
            endAfterDraining(reason);
        }
    }

    /** Ends the session, but first reads what a native peer has left on its other sockets. */
    public void endAfterDraining(Status reason) {
        if (draining != null || session.isEnded()) {
            return;
        }
        long readBefore = framesReadOnAll();
        draining = session.worker.loop.schedule(DRAIN_NANOS, () -> {
            draining = null;
            // Nothing is sent in an anonymous session, so no operation waits for its end while it is being read.
            if (anyMatch(LaneReceiver::isPaused) || (session.isAnonymous() && framesReadOnAll() != readBefore)) {
                endAfterDraining(reason);
            } else {
                session.end(reason);
            }
        });
    }

    long framesReadOnAll() {
        long frames = 0;
        for (int index = 0; index < receivers.size(); index++) {
            frames += receivers.get(index).framesRead();
        }
        return frames;
    }

    void closeAll(Status reason) {
        if (draining != null) {
            draining.cancel();
        }
        while (!receivers.isEmpty()) {
            receivers.getLast().close(reason);
        }
    }

    public boolean anyMatch(Predicate<LaneReceiver> test) {
        return receivers.stream().anyMatch(test);
    }

    public boolean isSendLane(LaneReceiver receiver) {
        return receiver.lane == session.sendQueue.lane();
    }

    /** Returns the receiver of the lane that is sent on, if there is one. */
    public @Nullable LaneReceiver sendReceiver() {
        return receivers.stream().filter(this::isSendLane).findFirst().orElse(null);
    }

    /** Returns the transport's name of the lane that is sent on, or last was. */
    public String sendLaneName() {
        return sendLaneName;
    }

    /** Lists the transports that a connected session uses, or last used. */
    public List<String> names() {
        Lane lane = session.sendQueue.lane();
        return lane == NoLane.INSTANCE ? List.of(sendLaneName) : lane.memberNames();
    }

    /** Adds the lanes' counts to an endpoint's statistics. */
    public void describe(Map<String, Long> statistics) {
        session.sendQueue.lane().describe(statistics);
        if (hasRails()) {
            statistics.put("peerRails", receivers.size() - 1L);
        }
    }

    boolean isMultiplexed() {
        return !receivers.isEmpty() && receivers.getFirst().lane.isMultiplexed();
    }

    /** Returns how many frames have been read from a connected Weft peer, which sends on one lane. */
    public long framesRead() {
        return receivers.getLast().framesRead();
    }

    /** Returns null unless the session is connected to a peer whose regions can be mapped. */
    public @Nullable SharedMemory sharedMemory() {
        return sharedMemory;
    }

    /** Returns null unless the session is connected by a lane that reaches the peer's regions by RDMA. */
    public @Nullable RemoteMemory remoteMemory() {
        return session.isConnected() && !resumes ? session.sendQueue.lane().remoteMemory() : null;
    }
}
