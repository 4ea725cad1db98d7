package dev.weft.internal.multilane;

import dev.weft.WeftException;
import dev.weft.internal.config.Keys;
import dev.weft.internal.config.Setting;
import dev.weft.internal.security.Token;
import dev.weft.internal.session.Events;
import dev.weft.internal.session.LaneReceiver;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.util.Cleanup;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupJoin;
import dev.weft.internal.wire.GroupStart;
import dev.weft.internal.wire.MalformedException;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The groups of one worker. It starts them, and passes each lane that wants to join to its group. */
public final class LaneGroups {
    private static final long LONGEST_TICK_NANOS = 100_000_000;
    private static final int TICKS_PER_PEER_TIMEOUT = 30;

    /** A session looks for further links once it has sent so many times the length of its shortest rendezvous. */
    private static final int BULK_RENDEZVOUS = 16;

    /** So many sockets may wait for a worker that is busy, to which another's listener has passed them. */
    private static final int MOST_HANDOVERS = 256;

    private static final Token NO_TOKEN = new Token(0, 0);

    /** The workers of this process, by uuid. A listener may belong to another worker than the endpoints that it has led to. */
    private static final Map<Long, WeakReference<LaneGroups>> WORKERS = new ConcurrentHashMap<>();

    /**
     * What the groups need from their worker.
     *
     * @param ports starts accepting further lanes for a group that began on the named transport, and says where
     * @param entropy gives numbers that no peer can predict
     * @param tasks runs a task on the worker, and returns false if that has closed; any thread may call it
     */
    public record Host(Function<String, Address> ports, LongSupplier entropy, Predicate<Runnable> tasks) {}

    final WorkerState worker;
    final Fabric fabric;
    final long uuid;
    final long tickNanos;
    final int mostLinks;

    private final Host host;
    private final Map<Token, LaneGroup> groups = new HashMap<>();
    private final Semaphore handovers = new Semaphore(MOST_HANDOVERS);
    private @Nullable WeakReference<LaneGroups> registration;

    public LaneGroups(WorkerState worker, Fabric fabric, long uuid, Host host) {
        this.worker = worker;
        this.fabric = fabric;
        this.uuid = uuid;
        this.host = host;
        tickNanos = Math.min(LONGEST_TICK_NANOS, worker.settings.get(Keys.PEER_TIMEOUT) / TICKS_PER_PEER_TIMEOUT);
        long rails = worker.settings.get(Keys.MAX_RNDV_RAILS);
        mostLinks = rails == Setting.AUTO ? LaneGroup.MOST_MEMBERS : Math.clamp(rails, 1, LaneGroup.MOST_MEMBERS);
    }

    /** Starts the group of a session that has just been established: now if it is to resume, or else once it has bulk to send. */
    public void plan(LaneReceiver receiver, GroupPlan plan) {
        Session session = receiver.session();
        if (plan.resumeNanos() > 0) {
            if (plan.dials()) {
                start(receiver, plan);
            }
        } else if (mostLinks > 1 && receiver.lane.leavesHost()) {
            session.lanes.onceSent(BULK_RENDEZVOUS * receiver.lane.rendezvousThreshold(), () -> start(receiver, plan));
        }
    }

    /** Follows a peer that has started its group first. */
    public void onStart(LaneReceiver receiver, GroupPlan plan, long body, int length) {
        GroupStart peer = GroupStart.parse(body, length);
        if (plan.resumeNanos() == 0 && receiver.lane.peerHost() == null) {
            throw new MalformedException("the peer wants to stripe a session over " + receiver.lane.name());
        }
        receiver.uncountFrame();
        LaneGroup group = start(receiver, plan);
        group.onStart(group.members.getFirst(), peer);
    }

    private LaneGroup start(LaneReceiver receiver, GroupPlan plan) {
        LaneGroup group =
                new LaneGroup(this, plan, receiver.lane, new Token(host.entropy.getAsLong(), host.entropy.getAsLong()));
        receiver.session().lanes.replace(receiver, group);
        boolean needsPorts = mostLinks > 1 || plan.listener() == null || receiver.lane.peerHost() == null;
        group.start(!plan.dials() && needsPorts ? host.ports.apply(receiver.lane.name()) : null);
        if (!plan.dials()) {
            groups.put(group.token, group);
            register();
        }
        return group;
    }

    private void register() {
        if (registration == null) {
            WeakReference<LaneGroups> reference = new WeakReference<>(this);
            long key = uuid;
            registration = reference;
            WORKERS.put(key, reference);
            Cleanup.register(this, () -> WORKERS.remove(key, reference));
        }
    }

    /** Takes a lane whose first frame is a JOIN. It binds the lane, or closes it. */
    public void onJoin(Lane lane, GroupJoin join) {
        LaneGroup group = join.uuid() == uuid ? groups.get(join.token()) : null;
        if (group == null) {
            closeAfter(lane, FrameId.GROUP_JOIN_REPLY, new GroupJoin(uuid, NO_TOKEN, 0, 0).toBytes());
        } else if (!group.accept(lane, join)) {
            lane.close();
        }
    }

    /** Takes a listener's client whose first message is a JOIN, for whichever worker of this process. */
    public void onJoin(ControlConnection control, GroupJoin join) {
        WeakReference<LaneGroups> reference = WORKERS.get(join.uuid());
        LaneGroups owner = reference == null ? null : reference.get();
        if (owner == null || owner == this || join.uuid() == uuid) {
            onJoin(control.toLane(), join);
            return;
        }
        if (!owner.handovers.tryAcquire()) {
            control.close();
            return;
        }
        ControlConnection.Detached detached = control.detach();
        boolean taken = owner.host.tasks.test(() -> {
            owner.handovers.release();
            owner.attach(detached, join);
        });
        if (!taken) {
            attach(detached, join);
        }
    }

    private void attach(ControlConnection.Detached detached, GroupJoin join) {
        try {
            onJoin(detached.attach(fabric.connectionManager()).toLane(), join);
        } catch (WeftException failure) {
            worker.log.debug("Dropped a lane that wanted to join: " + failure.getMessage());
        }
    }

    LastFrame closeAfter(Lane lane, int frameId, byte[] body) {
        LastFrame last = new LastFrame(this, lane, frameId, body);
        last.onWritable();
        return last;
    }

    void report(String peer, String change) {
        Events.laneChanged(peer, change);
        worker.log.info("The connection with " + peer + " " + change);
    }

    void forget(LaneGroup group) {
        groups.remove(group.token);
    }

    public void close() {
        if (registration != null) {
            WORKERS.remove(uuid, registration);
        }
    }
}
