package dev.weft.collectives;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Chooses, by where the ranks are, how an operation runs. On one host it uses shared memory. If some of several hosts have
 * more than one rank, a broadcast, reduction or barrier uses shared memory within each, and messages among their leaders.
 */
final class Planner {
    private final Schedule schedule;
    private final Call call;
    private final MessagePlanner messages;
    private final SharedCopy copy = new SharedCopy();
    private final SharedCopy release = new SharedCopy();
    private final SharedReduction reduction;

    Planner(Schedule schedule, Call call, LocalRank local) {
        this.schedule = schedule;
        this.call = call;
        messages = new MessagePlanner(schedule, call, local.tuning);
        reduction = new SharedReduction(call, local.reducer, local.tuning, schedule.scratch);
    }

    void plan(Team team, @Nullable Hosts hosts) {
        boolean lengthsAreLocal = call.kind == Call.Kind.ALL_TO_ALL && call.lengths != null;
        if (team.size == 1) {
            if (!call.inPlace) {
                schedule.copy(call.send, 0, call.receive, 0, call.receive.byteSize());
            }
        } else if (lengthsAreLocal) {
            messages.allToAll(team);
        } else if (call.total == 0) {
            // Even an empty operation meets the other ranks, so that it fails if theirs is not empty.
            barrier(team, hosts);
        } else if (hosts == null || (hosts.count() > 1 && call.kind.reduces() && !call.reduction.isCommutative())) {
            byMessages(team);
        } else if (hosts.count() == 1) {
            onOneHost(team, Objects.requireNonNull(hosts.memory));
        } else {
            byLeaders(team, hosts);
        }
        schedule.awaitAll();
    }

    private void byMessages(Team team) {
        switch (call.kind) {
            case BARRIER -> Exchanges.barrier(schedule, team);
            case BROADCAST -> messages.broadcast(team, call.send, call.root);
            case REDUCE -> messages.reduce(team, call.send, call.receive, call.inPlace, call.root);
            case ALLREDUCE -> messages.allreduce(team, call.send, call.receive, call.inPlace);
            case REDUCE_SCATTER -> messages.reduceScatter(team);
            case GATHER -> messages.gather(team);
            case SCATTER -> messages.scatter(team, call.send, call.inPlace, call.root);
            case ALLGATHER -> messages.allgather(team);
            case ALL_TO_ALL -> messages.allToAll(team);
        }
    }

    private void onOneHost(Team team, HostMemory memory) {
        switch (call.kind) {
            case BROADCAST -> schedule.exchange(copy.broadcast(memory, call.send, call.total, call.root));
            case REDUCE -> schedule.exchange(reduction.reduce(memory, call.receive, call.root));
            case ALLREDUCE -> schedule.exchange(reduction.allreduce(memory));
            case REDUCE_SCATTER -> schedule.exchange(reduction.reduceScatter(memory));
            case ALLGATHER -> schedule.exchange(copy.allgather(memory, call));
            case ALL_TO_ALL -> schedule.exchange(copy.allToAll(memory, call));
            case BARRIER, GATHER, SCATTER -> byMessages(team);
        }
    }

    private void barrier(Team team, @Nullable Hosts hosts) {
        if (hosts == null) {
            Exchanges.barrier(schedule, team);
            return;
        }
        if (hosts.memory != null) {
            schedule.exchange(copy.barrier(hosts.memory));
        }
        if (hosts.count() > 1) {
            if (hosts.leaders != null) {
                Exchanges.barrier(schedule, hosts.leaders);
            }
            release(hosts, MemorySegment.NULL);
        }
    }

    private void byLeaders(Team team, Hosts hosts) {
        switch (call.kind) {
            case BROADCAST -> broadcastByLeaders(hosts);
            case REDUCE -> reduceByLeaders(team, hosts);
            case ALLREDUCE -> {
                if (hosts.memory != null) {
                    schedule.exchange(reduction.reduce(hosts.memory, call.receive, 0));
                }
                if (hosts.leaders != null) {
                    boolean alone = hosts.memory == null;
                    messages.allreduce(
                            hosts.leaders, alone ? call.send : call.receive, call.receive, !alone || call.inPlace);
                }
                release(hosts, call.receive);
            }
            case BARRIER, REDUCE_SCATTER, GATHER, SCATTER, ALLGATHER, ALL_TO_ALL -> byMessages(team);
        }
    }

    private void broadcastByLeaders(Hosts hosts) {
        boolean rootIsHere = hosts.hostOf(call.root) == hosts.ownHost;
        // A root that does not lead its host reaches the leader with the others there.
        boolean hostComesFirst = rootIsHere && hosts.placeOf(call.root) != 0;
        if (hostComesFirst) {
            schedule.exchange(copy.broadcast(
                    Objects.requireNonNull(hosts.memory), call.send, call.total, hosts.placeOf(call.root)));
        }
        if (hosts.leaders != null) {
            messages.broadcast(hosts.leaders, call.send, hosts.hostOf(call.root));
        }
        if (!hostComesFirst) {
            release(hosts, call.send);
        }
    }

    private void reduceByLeaders(Team team, Hosts hosts) {
        int rootHost = hosts.hostOf(call.root);
        MemorySegment partial = call.receive;
        if (hosts.leaders != null && team.self != call.root && hosts.memory != null) {
            partial = schedule.scratch.take(call.total);
        }
        if (hosts.memory != null) {
            schedule.exchange(reduction.reduce(hosts.memory, partial, 0));
        }
        if (hosts.leaders != null) {
            boolean alone = hosts.memory == null;
            messages.reduce(hosts.leaders, alone ? call.send : partial, partial, !alone || call.inPlace, rootHost);
        }
        if (hosts.placeOf(call.root) != 0) {
            schedule.awaitAll();
            messages.forward(
                    hosts.leaderOf(rootHost), team.peer(call.root), team.peer(team.self), partial, call.receive);
        }
    }

    /** Has each leader pass a result on to the others of its host. */
    private void release(Hosts hosts, MemorySegment result) {
        if (hosts.memory != null) {
            schedule.exchange(release.broadcast(hosts.memory, result, call.total, 0));
        }
    }
}
