package dev.weft.collectives;

import dev.weft.Access;
import dev.weft.Endpoint;
import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Status;
import dev.weft.WeftException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The first operations of a new group, in which the ranks of each host map their leader's memory. If any cannot, the whole group
 * uses messages. Either way every rank has formed the group when it returns.
 */
final class HostSetup {
    private static final int LONGEST_KEY = 1024;

    private final Communicator group;
    private final LocalRank local;
    private final Hosts hosts;

    HostSetup(Communicator group) {
        this.group = group;
        local = group.local;
        hosts = new Hosts(group.team, local.peers::host);
    }

    void run() {
        if (hosts.count() == group.team.size) {
            local.run(group, Call.Kind.BARRIER, MemorySegment.NULL, MemorySegment.NULL, Reduction.SUM);
            return;
        }
        Region region = hosts.leaders != null && hosts.neighbours.size > 1 ? allocate() : null;
        try {
            byte[] key = shareKey(region);
            if (region != null) {
                hosts.memory = new HostMemory(hosts.neighbours, local.tuning, region.memory(), region, null);
            } else if (key.length > 0) {
                hosts.memory = map(key);
            }
            byte[] usable = {(byte) (hosts.memory != null || hosts.neighbours.size == 1 ? 1 : 0)};
            local.run(
                    group,
                    Call.Kind.ALLREDUCE,
                    MemorySegment.ofArray(usable),
                    MemorySegment.ofArray(usable),
                    Reduction.AND);
            group.hosts = usable[0] == 1 ? hosts : null;
        } finally {
            if (group.hosts == null && region != null) {
                region.close();
            } else if (group.hosts == null && hosts.memory != null && !local.hasLeft()) {
                hosts.memory.close();
            }
        }
    }

    private @Nullable Region allocate() {
        try {
            return local.context.allocate(HostMemory.length(hosts.neighbours.size, local.tuning), Access.ALL);
        } catch (WeftException noMemory) {
            return null;
        }
    }

    /** Returns the leader's key, which is empty if it has no region. */
    private byte[] shareKey(@Nullable Region region) {
        ByteBuffer buffer = ByteBuffer.allocate(LONGEST_KEY);
        if (region != null) {
            buffer.put(0, new Notice().putBytes(region.key()).toBytes());
        }
        // It is an operation of the whole group, but each host does its own.
        group.plannedTeam = hosts.neighbours;
        try {
            local.run(group, Call.Kind.BROADCAST, MemorySegment.ofBuffer(buffer), MemorySegment.NULL, Reduction.SUM);
        } finally {
            group.plannedTeam = group.team;
        }
        return Notice.getBytes(buffer);
    }

    private @Nullable HostMemory map(byte[] key) {
        Endpoint leader = local.peers.endpoint(hosts.neighbours.peer(0));
        local.waiter.await(
                () -> !leader.status().equals(Status.IN_PROGRESS) || group.failure != null,
                () -> group.revoke(
                        new Failure(GroupException.Reason.REVOKED, "rank " + group.team.self + " was interrupted")),
                Long.MAX_VALUE);
        if (!leader.status().isOk()) {
            return null;
        }
        RemoteRegion remote = leader.remoteRegion(key);
        MemorySegment bytes = remote.memory().orElse(null);
        if (bytes == null) {
            remote.close();
            return null;
        }
        return new HostMemory(hosts.neighbours, local.tuning, bytes, null, remote);
    }
}
