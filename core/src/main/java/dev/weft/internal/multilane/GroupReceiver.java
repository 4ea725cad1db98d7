package dev.weft.internal.multilane;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.WorkerState;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.GroupFrames;
import dev.weft.internal.wire.MalformedException;
import java.lang.foreign.MemorySegment;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of a group. A frame whose turn it is goes straight to the session, an early one waits here, and one that
 * has been delivered is dropped. An early one for which there is no room is discarded, and the peer sends it again.
 */
final class GroupReceiver {
    // How much memory early frames may take. It is more than they are long, since chunks may overlap and are not full.
    private static final int MOST_WINDOWS = 8;
    private static final int MOST_FRAMES_PER_MEMBER = 4;

    /** A long frame that a member is reading straight into its place. Should that member fail, another finishes it. */
    private final class DirectRead implements ReceiveTarget {
        private final Member member;

        /** Null once another member has finished the frame, after which the rest is dropped. */
        private @Nullable ReceiveTarget target;

        private int length;
        private int done;

        DirectRead(Member member) {
            this.member = member;
        }

        @Override
        public @Nullable MemorySegment segment() {
            return target == null || group.isEnded() ? null : target.segment();
        }

        @Override
        public long offset() {
            return Objects.requireNonNull(target).offset();
        }

        @Override
        public long room() {
            return Objects.requireNonNull(target).room();
        }

        @Override
        public void placed(int count) {
            Objects.requireNonNull(target).placed(count);
            advance(count);
        }

        @Override
        public void copy(long source, int count) {
            if (target != null && !group.isEnded()) {
                target.copy(source, count);
            }
            advance(count);
        }

        private void advance(int count) {
            done += count;
            if (done < length) {
                return;
            }
            if (target != null) {
                target = null;
                partial = null;
                onDelivered(length);
            }
            member.onArrived(GroupFrames.OVERHEAD + length);
        }
    }

    private final LaneGroup group;
    private final ChunkAllocator memory;

    /** The frames that wait for earlier ones, by position. */
    private final NavigableSet<Chunk> early = new TreeSet<>();

    private final Chunk searchKey = new Chunk();

    private long delivered;
    private long discarded;
    private int largestWindow;

    /** Something must be done once this position is delivered: an early frame is next, or the peer waits or has ended. */
    private long attention = Long.MAX_VALUE;

    private long awaited = Long.MAX_VALUE;
    private long mostAwaited;
    private long last = Long.MAX_VALUE;
    private @Nullable DirectRead partial;

    GroupReceiver(LaneGroup group, WorkerState worker) {
        this.group = group;
        memory = new ChunkAllocator(worker);
    }

    void startAt(long position) {
        delivered = position;
    }

    long delivered() {
        return delivered;
    }

    /** Returns the position up to which bytes have been passed on, which may be inside a frame. */
    long progress() {
        return delivered + (partial == null ? 0 : partial.done);
    }

    /** Returns the end of the last frame that it has had no room for. */
    long discarded() {
        return discarded;
    }

    /** Returns the window to tell the peer. */
    int window() {
        int window = memory.window();
        largestWindow = Math.max(largestWindow, window);
        return window;
    }

    int onFrame(Member member, long position, int frameId, long body, int length) {
        if (position == delivered) {
            int verdict = deliver(frameId, body, length);
            onDelivered(length);
            return verdict;
        }
        if (position > delivered) {
            keep(member, position, frameId, body, length);
        }
        return LaneEvents.CONSUMED;
    }

    private int deliver(int frameId, long body, int length) {
        DirectRead begun = partial;
        if (begun == null) {
            return group.events().onFrame(frameId, body, length);
        }
        if (length != begun.length) {
            throw new MalformedException("a frame of " + begun.length + " bytes was sent again with " + length);
        }
        ReceiveTarget target = Objects.requireNonNull(begun.target);
        begun.target = null;
        partial = null;
        target.copy(body + begun.done, length - begun.done);
        return LaneEvents.CONSUMED;
    }

    @Nullable
    ReceiveTarget receiveTarget(Member member, long position, int frameId, long header, int length) {
        ReceiveTarget target =
                position == delivered && partial == null ? group.events().receiveTarget(frameId, header, length) : null;
        if (target == null) {
            return null;
        }
        DirectRead read = member.directRead instanceof DirectRead known ? known : new DirectRead(member);
        member.directRead = read;
        read.target = target;
        read.length = length;
        read.done = LaneEvents.TARGET_HEADER_LENGTH;
        partial = read;
        return read;
    }

    private void keep(Member member, long position, int frameId, long body, int length) {
        Chunk chunk = member.earlyFrames;
        if (chunk == null || chunk.end != position || !chunk.hasRoomFor(length)) {
            searchKey.start = position;
            Chunk before = early.floor(searchKey);
            if (before != null && before.end > position) {
                return;
            }
            if (!hasRoom()) {
                discarded = Math.max(discarded, position + GroupFrames.OVERHEAD + length);
                return;
            }
            chunk = memory.take(position, length, chunk != null && chunk.end == position ? 2 * chunk.capacity : 0);
            member.earlyFrames = chunk;
            early.add(chunk);
            attention = Math.min(attention, position);
        }
        Memory.copy(body, chunk.begin(frameId, length), length);
        chunk.end += GroupFrames.OVERHEAD + length;
    }

    private boolean hasRoom() {
        long most = (long) MOST_WINDOWS * largestWindow
                + (long) MOST_FRAMES_PER_MEMBER * group.members.size() * group.frameLimit();
        return memory.held() <= (memory.isBudgetSpent() ? 2L * memory.window() : most);
    }

    private void onDelivered(int length) {
        delivered += GroupFrames.OVERHEAD + length;
        if (delivered >= attention) {
            attend();
        }
    }

    private void attend() {
        while (!early.isEmpty() && early.getFirst().start <= delivered && !group.isEnded()) {
            deliverAll(early.removeFirst());
        }
        if (group.isEnded()) {
            return;
        }
        if (delivered >= awaited) {
            awaited = delivered < mostAwaited ? mostAwaited : Long.MAX_VALUE;
            for (int index = 0; index < group.members.size(); index++) {
                group.members.get(index).output.sendAck();
            }
        }
        if (delivered >= last) {
            group.onAllDelivered();
        }
        attention = Math.min(Math.min(awaited, last), early.isEmpty() ? Long.MAX_VALUE : early.getFirst().start);
    }

    /** The chunk has left the queue, so that a handler which closes the group does not free it. */
    private void deliverAll(Chunk chunk) {
        for (int index = 0; index < group.members.size(); index++) {
            Member member = group.members.get(index);
            member.earlyFrames = member.earlyFrames == chunk ? null : member.earlyFrames;
        }
        // It walks from the start, since only the peer says that its frames have the same boundaries each time.
        for (long position = chunk.start; position < chunk.end && !group.isEnded(); ) {
            long frame = chunk.frameAt(position);
            int length = Chunk.length(frame);
            if (position == delivered) {
                group.events().onFrame(Chunk.id(frame), Chunk.body(frame), length);
                delivered += GroupFrames.OVERHEAD + length;
            }
            position += GroupFrames.OVERHEAD + length;
        }
        memory.give(chunk);
    }

    /** Has every member acknowledge once a position has been delivered, if it has not been. */
    void acknowledgeAt(long position) {
        if (position > delivered) {
            // A flush that waits for less must not wait for later frames, nor one that waits for more be forgotten.
            awaited = Math.min(awaited, position);
            mostAwaited = Math.max(mostAwaited, position);
            attention = Math.min(attention, position);
        }
    }

    void endAt(long position) {
        last = position;
        attend();
    }

    void close() {
        partial = null;
        while (!early.isEmpty()) {
            memory.give(early.removeLast());
        }
    }
}
