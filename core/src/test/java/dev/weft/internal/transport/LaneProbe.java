package dev.weft.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;

/** One end of a lane. It records what the lane reports, and fails on an event that the contract forbids. */
public final class LaneProbe implements LaneEvents {
    public record Pair(LaneProbe near, LaneProbe far) {}

    /** A frame whose body is written in hexadecimal, so that frames compare by value. */
    public record Frame(int id, String body) {
        public static Frame of(int id, byte[] body) {
            return new Frame(id, HexFormat.of().formatHex(body));
        }
    }

    public final Lane lane;
    public final List<Frame> frames = new ArrayList<>();

    /** The driver's progress call in which each frame came. */
    final List<Long> rounds = new ArrayList<>();

    /** Runs before a body is read, and decides what becomes of it. */
    public IntSupplier verdict = () -> CONSUMED;

    public Status end;
    public int writableCount;

    /** Where the latest frame was delivered. */
    public long lastBody;

    boolean offersTarget;
    private final TransportDriver driver;
    private boolean silenced;

    LaneProbe(TransportDriver driver, Lane lane) {
        this.driver = driver;
        this.lane = lane;
        lane.bind(this);
    }

    /** Returns bytes that depend on the seed and on their position. */
    public static byte[] pattern(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    /** Sends a frame if there is room. */
    public boolean offer(int id, byte[] body) {
        long address = lane.reserve(id, body.length);
        if (address != 0) {
            Memory.putBytes(address, body);
            lane.commit();
        }
        return address != 0;
    }

    /** Sends frames until the lane has no room, even after progress, and returns them. */
    public List<Frame> fill(int length) {
        List<Frame> sent = new ArrayList<>();
        while (true) {
            byte[] body = pattern(sent.size(), length);
            if (offer(2, body)) {
                sent.add(Frame.of(2, body));
            } else if (driver.progress() == 0) {
                return sent;
            }
        }
    }

    public boolean hasReleasedAll() {
        return lane.released() >= lane.position();
    }

    public void close() {
        silenced = true;
        lane.close();
    }

    @Override
    public int onFrame(int frameId, long body, int length) {
        lastBody = body;
        checkAllowed();
        int answer = verdict.getAsInt();
        if (answer != REFUSED) {
            frames.add(Frame.of(frameId, Memory.getBytes(body, length)));
            rounds.add(driver.round);
        }
        return answer;
    }

    @Override
    public ReceiveTarget receiveTarget(int frameId, long header, int length) {
        checkAllowed();
        return offersTarget ? new Target(frameId, header, length) : null;
    }

    @Override
    public void onWritable() {
        checkAllowed();
        writableCount++;
    }

    @Override
    public void onClosed(Status reason) {
        checkAllowed();
        silenced = true;
        end = reason;
    }

    private void checkAllowed() {
        if (silenced || !driver.progressing) {
            throw new AssertionError(silenced ? "an event came after the close" : "an event came outside progress");
        }
    }

    private final class Target implements ReceiveTarget {
        /** It offers its memory in ranges of this length, as a list of segments does. */
        private static final int RANGE_BYTES = 100_000;

        private final int frameId;
        private final MemorySegment body;
        private long filled = TARGET_HEADER_LENGTH;

        Target(int frameId, long header, int length) {
            this.frameId = frameId;
            this.body = Arena.ofAuto().allocate(length);
            Segments.write(header, body, 0, TARGET_HEADER_LENGTH);
        }

        @Override
        public MemorySegment segment() {
            return body;
        }

        @Override
        public long offset() {
            return filled;
        }

        @Override
        public long room() {
            return Math.min(RANGE_BYTES - filled % RANGE_BYTES, body.byteSize() - filled);
        }

        @Override
        public void placed(int length) {
            assertThat((long) length).isLessThanOrEqualTo(room());
            advance(length);
        }

        private void advance(int length) {
            filled += length;
            assertThat(filled).isLessThanOrEqualTo(body.byteSize());
            if (filled == body.byteSize()) {
                frames.add(Frame.of(frameId, body.toArray(ValueLayout.JAVA_BYTE)));
            }
        }

        @Override
        public void copy(long source, int length) {
            Segments.write(source, body, filled, length);
            advance(length);
        }
    }
}
