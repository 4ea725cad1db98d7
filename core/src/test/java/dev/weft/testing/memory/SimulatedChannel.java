package dev.weft.testing.memory;

import dev.weft.Status;
import dev.weft.internal.io.ByteChannel;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.GatherList;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.TlsHandshake;
import dev.weft.internal.transport.Lane;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.util.stream.IntStream;

/** One end of a simulated TCP connection. It ends as a kernel's does: by FIN, by a reset, or in silence. */
final class SimulatedChannel implements ByteChannel, Source {
    /** Keepalive gives up after this long, but like the kernel's it runs only while all output is acknowledged. */
    private static final long KEEPALIVE_NANOS = 10_000_000;

    private static final Status RESET = Status.CONNECTION_RESET.withDetail("reset by the peer");

    private final World world;
    private final Pipe input;
    private final Pipe output;
    private final InetSocketAddress local;
    private SimulatedChannel peer;
    private SimulatedLoop loop;
    private ByteChannel.Handler handler;
    private WatchedHandshake handshake;
    private int interest;
    private boolean closed;
    private boolean outputShut;

    // When the peer's FIN arrives, when the connection fails at this end, and when a partition began.
    private long finTime = World.NEVER;
    private long failureTime = World.NEVER;
    private long partitionTime = World.NEVER;

    private Status error = RESET;

    private SimulatedChannel(World world, Pipe input, Pipe output, InetSocketAddress local) {
        this.world = world;
        this.input = input;
        this.output = output;
        this.local = local;
    }

    /** Makes a connection and returns the client's end. The server's is its {@link #peer()}. */
    static SimulatedChannel connect(World world, InetSocketAddress client, InetSocketAddress server) {
        Pipe toClient = new Pipe(world);
        Pipe toServer = new Pipe(world);
        SimulatedChannel near = new SimulatedChannel(world, toClient, toServer, client);
        near.peer = new SimulatedChannel(world, toServer, toClient, server);
        near.peer.peer = near;
        world.countSockets(2);
        return near;
    }

    SimulatedChannel peer() {
        return peer;
    }

    @Override
    public void register(EventLoop target, ByteChannel.Handler handler) {
        checkOpen();
        if (loop != null) {
            throw world.violation("a channel was registered twice");
        }
        loop = (SimulatedLoop) target;
        this.handler = handler;
        interest = READABLE;
        loop.add(this);
        if (handler instanceof TlsHandshake.Owner) {
            handshake = new WatchedHandshake(world, loop, true, this::reset);
        }
    }

    @Override
    public boolean setInterest(int events) {
        checkOpen();
        interest = loop == null ? 0 : events;
        return true;
    }

    @Override
    public void deregister() {
        if (handshake != null) {
            handshake.end();
            handshake = null;
        }
        if (loop != null) {
            loop.remove(this);
            loop = null;
            handler = null;
            interest = 0;
        }
    }

    @Override
    public long readyTime() {
        return Math.min(readyTime(READABLE), readyTime(WRITABLE));
    }

    private long readyTime(int event) {
        if (interest == 0) {
            return World.NEVER;
        }
        if ((interest & event) == 0) {
            return failureTime;
        }
        if (event == WRITABLE) {
            return output.room() > 0 ? 0 : failureTime;
        }
        return Math.min(failureTime, input.isDrained() ? finTime : input.nextArrival());
    }

    @Override
    public void serve() {
        int events;
        synchronized (world) {
            long now = world.now();
            events = (readyTime(READABLE) <= now ? READABLE : 0) | (readyTime(WRITABLE) <= now ? WRITABLE : 0);
        }
        handler.onReady(events);
    }

    @Override
    public long read(long address, int length) {
        return read(Memory.segmentOf(address), Memory.offsetOf(address), length, 0, 0);
    }

    @Override
    public long read(MemorySegment segment, long offset, int length, long tail, int tailLength) {
        synchronized (world) {
            checkOpen();
            if (length + tailLength == 0) {
                throw world.violation("a read of no bytes, which a socket would report as its end");
            }
            int count = world.shorten(Math.min(input.available(), length + tailLength));
            if (count == 0) {
                return endOfInput();
            }
            if (handshake != null) {
                handshake.onRead();
            }
            try {
                input.read(segment, offset, Math.min(count, length));
            } catch (IllegalStateException | WrongThreadException unusable) {
                return UNUSABLE_SEGMENT;
            }
            input.read(Memory.segmentOf(tail), Memory.offsetOf(tail), count - length);
            world.changed();
            return count;
        }
    }

    @Override
    public long discardInput() {
        synchronized (world) {
            checkOpen();
            int count = input.available();
            input.skip(count);
            world.changed();
            return count > 0 ? count : endOfInput();
        }
    }

    private long endOfInput() {
        if (hasFailed()) {
            return failure();
        }
        return input.isDrained() && finTime <= world.now() ? END_OF_STREAM : 0;
    }

    @Override
    public long write(long address, int length) {
        if (!(handler instanceof Lane) && world.losses.loses(World.CONNECTION_MESSAGE, false)) {
            reset();
        }
        GatherList ranges = new GatherList();
        ranges.add(address, length);
        long count = write(ranges);
        if (handshake != null) {
            handshake.onWrite(length, count < 0 || count == length);
        }
        return count;
    }

    @Override
    public long write(GatherList ranges) {
        synchronized (world) {
            checkOpen();
            if (hasFailed() || outputShut) {
                return hasFailed() ? failure() : END_OF_STREAM;
            }
            int length = IntStream.range(0, ranges.count()).map(ranges::length).sum();
            byte[] bytes = new byte[world.shorten(Math.min(output.room(), length))];
            if (bytes.length == 0) {
                return 0;
            }
            try {
                for (int range = 0, done = 0; range < ranges.count(); range++) {
                    MemorySegment source = ranges.segment(range) == null
                            ? Memory.slice(ranges.offset(range), ranges.length(range))
                            : ranges.segment(range).asSlice(ranges.offset(range));
                    int count = Math.min(bytes.length - done, ranges.length(range));
                    MemorySegment.copy(source, ValueLayout.JAVA_BYTE, 0, bytes, done, count);
                    done += count;
                }
            } catch (IllegalStateException | WrongThreadException unusable) {
                return UNUSABLE_SEGMENT;
            }
            output.write(bytes);
            if (isPartitioned()) {
                failureTime = World.NEVER;
            } else if (peer.closed) {
                receiveReset();
            }
            world.changed();
            return bytes.length;
        }
    }

    @Override
    public Status lastError(String action) {
        return error.withDetail(action + ": " + error.detail());
    }

    @Override
    public InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public void shutdownOutput() {
        synchronized (world) {
            checkOpen();
            // After a reset or a partition no FIN gets through.
            if (!outputShut && !isPartitioned() && peer.failureTime == World.NEVER) {
                peer.finTime = world.arrival();
                world.changed();
            }
            outputShut = true;
        }
    }

    @Override
    public boolean hasUndeliveredOutput() {
        return unacknowledgedBytes() > 0;
    }

    @Override
    public int unacknowledgedBytes() {
        synchronized (world) {
            checkOpen();
            return hasFailed() ? 0 : output.unacknowledged();
        }
    }

    @Override
    public long silenceNanos() {
        return isPartitioned() ? world.now() - partitionTime : -1;
    }

    @Override
    public void close() {
        deregister();
        synchronized (world) {
            shutdownOutput();
            closed = true;
            world.countSockets(-1);
            // Bytes that arrive at a closed socket are answered with a reset.
            if (input.unacknowledged() > 0 && !isPartitioned()) {
                peer.receiveReset();
            }
            input.skip(input.available());
            world.changed();
        }
    }

    @Override
    public void kill() {
        synchronized (world) {
            output.cutAnywhere();
            if (!isPartitioned()) {
                peer.receiveReset();
            }
            failureTime = 0;
        }
    }

    @Override
    public boolean carries(Lane lane) {
        return lane.equals(handler);
    }

    @Override
    public void breakConnection() {
        synchronized (world) {
            // Only a world with random failures has a peer timeout that is short enough for partitions.
            boolean intact = !isPartitioned() && failureTime == World.NEVER && peer.failureTime == World.NEVER;
            if (intact
                    && world.conditions.laneFailureChance() > 0
                    && world.happens(0.3)
                    && world.losses.takePartition()) {
                input.cutAtDelivered();
                output.cutAtDelivered();
                enterPartition();
                peer.enterPartition();
            } else {
                reset();
            }
        }
    }

    private void reset() {
        error = Status.IO_ERROR.withDetail("injected failure");
        synchronized (world) {
            input.cutAtDelivered();
            kill();
        }
    }

    private void receiveReset() {
        if (failureTime == World.NEVER) {
            input.cutAtDelivered();
            failureTime = world.arrival();
            world.changed();
        }
    }

    private void enterPartition() {
        partitionTime = world.now();
        finTime = World.NEVER;
        failureTime = output.unacknowledged() > 0 ? World.NEVER : partitionTime + KEEPALIVE_NANOS;
    }

    private boolean isPartitioned() {
        return partitionTime != World.NEVER;
    }

    private boolean hasFailed() {
        return failureTime <= world.now();
    }

    private long failure() {
        return isPartitioned() ? TIMED_OUT : FAILED;
    }

    private void checkOpen() {
        if (closed) {
            throw world.violation("a channel was used after it was closed");
        }
    }
}
