package dev.weft.collectives;

import dev.weft.collectives.PipelinedReduction.Then;
import java.lang.foreign.MemorySegment;

/** Chooses, by length, the algorithm for an operation among a team of at least two that exchanges messages. */
final class MessagePlanner {
    private final Schedule schedule;
    private final Call call;
    private final Tuning tuning;
    private final Blocks blocks = new Blocks();
    private final Blocks receivedBlocks = new Blocks();

    MessagePlanner(Schedule schedule, Call call, Tuning tuning) {
        this.schedule = schedule;
        this.call = call;
        this.tuning = tuning;
    }

    void broadcast(Team team, MemorySegment buffer, int root) {
        if (call.total < tuning.longBroadcast() || team.size == 2) {
            Trees.broadcast(schedule, team, buffer, call.total, root);
        } else {
            Exchanges.broadcast(schedule, team, blocks.divide(team.size, 0, call.total, 1), buffer, root);
        }
    }

    void reduce(Team team, MemorySegment input, MemorySegment output, boolean inPlace, int root) {
        if (!call.reduction.isCommutative() && root != 0) {
            MemorySegment result = team.self == 0 ? schedule.scratch.take(call.total) : output;
            reduceByTree(team, input, result, 0);
            forward(team.peer(0), team.peer(root), team.peer(team.self), result, output);
        } else if (call.total < tuning.longVector() || team.size == 2 || !call.reduction.isCommutative()) {
            reduceByTree(team, input, output, root);
        } else {
            pipeline(team, input, output, inPlace, Then.GATHER, root);
        }
    }

    /** Moves the whole vector from one peer to another. */
    void forward(int from, int to, int self, MemorySegment source, MemorySegment target) {
        if (self == from) {
            schedule.send(to, source, 0, call.total);
        } else if (self == to) {
            schedule.receive(from, target, 0, call.total);
        }
    }

    private void reduceByTree(Team team, MemorySegment input, MemorySegment output, int root) {
        Trees.reduce(schedule, team, input, output, call.total, root, tuning.pieceLength(1, call.elementSize()));
    }

    void allreduce(Team team, MemorySegment input, MemorySegment output, boolean inPlace) {
        if (!call.reduction.isCommutative()) {
            reduceByTree(team, input, output, 0);
            broadcast(team, output, 0);
        } else if (call.total < tuning.longVector()) {
            Exchanges.allreduce(schedule, team, input, output, call.total);
        } else {
            pipeline(team, input, output, inPlace, Then.ALLGATHER, 0);
        }
    }

    void reduceScatter(Team team) {
        if (call.reduction.isCommutative()) {
            pipeline(team, call.send, call.receive, call.inPlace, Then.NOTHING, 0);
            return;
        }
        MemorySegment result = team.self == 0 ? schedule.scratch.take(call.total) : MemorySegment.NULL;
        reduceByTree(team, call.send, result, 0);
        scatter(team, result, false, 0);
    }

    private void pipeline(Team team, MemorySegment input, MemorySegment output, boolean inPlace, Then then, int root) {
        int element = call.elementSize();
        Blocks parts = then == Then.NOTHING ? blocksOf(team) : blocks.divide(team.size, 0, call.total, element);
        new PipelinedReduction(schedule, team, input, output, inPlace, then, root)
                .plan(parts, tuning.pieceLength(team.size, element), element);
    }

    private Blocks blocksOf(Team team) {
        return blocks.of(team.size, call.lengths, call.total);
    }

    /** A tree forwards a block up to log N times, which pays only while that is short. */
    private boolean isDirect(Team team) {
        return call.total / team.size >= tuning.longVector() || team.size == 2;
    }

    void gather(Team team) {
        long own = blocksOf(team).starts[team.self];
        boolean isRoot = team.self == call.root;
        if (!isRoot && isDirect(team)) {
            blocks.send(schedule, team.peer(call.root), call.send, new long[team.size], team.self, 1);
            return;
        }
        MemorySegment all = isRoot ? call.receive : schedule.scratch.take(call.total);
        if (!call.inPlace) {
            schedule.copy(call.send, 0, all, own, call.send.byteSize());
        }
        if (!isDirect(team)) {
            Trees.gather(schedule, team, blocks, all, blocks.starts, call.root);
            return;
        }
        for (int distance = 1; distance < team.size; distance++) {
            blocks.receive(schedule, team.peerAt(distance), all, blocks.starts, team.indexAt(distance), 1);
        }
    }

    void scatter(Team team, MemorySegment input, boolean inPlace, int root) {
        long own = blocksOf(team).starts[team.self];
        boolean isRoot = team.self == root;
        if (!isRoot && isDirect(team)) {
            blocks.receive(schedule, team.peer(root), call.receive, new long[team.size], team.self, 1);
            return;
        }
        MemorySegment all = isRoot ? input : schedule.scratch.take(call.total);
        if (isDirect(team)) {
            for (int distance = 1; distance < team.size; distance++) {
                blocks.send(schedule, team.peerAt(distance), all, blocks.starts, team.indexAt(distance), 1);
            }
        } else {
            Trees.scatter(schedule, team, blocks, all, root);
        }
        if (!inPlace) {
            schedule.copy(all, own, call.receive, 0, call.receive.byteSize());
        }
    }

    void allgather(Team team) {
        if (!call.inPlace) {
            schedule.copy(call.send, 0, call.receive, blocksOf(team).starts[team.self], call.send.byteSize());
        }
        Exchanges.allgather(schedule, team, blocksOf(team), call.receive);
    }

    void allToAll(Team team) {
        long block = call.total / team.size;
        if (call.lengths == null && block < tuning.longBlock() && team.size > 4) {
            AllToAll.bruck(schedule, team, call.send, call.receive, block);
            return;
        }
        MemorySegment input = call.send;
        if (call.inPlace) {
            input = schedule.scratch.take(call.send.byteSize());
            schedule.copy(call.send, 0, input, 0, call.send.byteSize());
        }
        AllToAll.pairwise(
                schedule,
                team,
                input,
                blocksOf(team),
                call.receive,
                receivedBlocks.of(team.size, call.receiveLengths, call.total));
    }
}
