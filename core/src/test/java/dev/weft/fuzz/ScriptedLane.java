package dev.weft.fuzz;

import dev.weft.Status;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Mappings;
import dev.weft.internal.security.Token;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.FrameId;
import dev.weft.internal.wire.GroupStart;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * A lane whose peer is the fuzzer. A body that it delivers ends at an unmapped page, so reading past it crashes. The words
 * that it is sent are kept for the fuzzer to echo, since it could never guess an id.
 */
final class ScriptedLane extends Lane {
    private static final int PAGE = Mappings.LARGEST_PAGE;
    private static final long EDGE = edge();
    private static final long OUTGOING = Memory.allocate(SMALLEST_FRAME_LIMIT);

    final List<Long> words = new ArrayList<>(List.of(0L));
    final List<Integer> sentIds = new ArrayList<>();
    /** The bodies of the HANDSHAKE frames that it has been sent. */
    private final ByteArrayOutputStream handshake = new ByteArrayOutputStream();

    boolean hasRoom = true;
    InetAddress host;

    /** What its worker has asked further lanes to show. */
    Token groupToken;

    private LaneEvents events;
    private int reservedId;
    private int reservedLength;
    private boolean paused;

    /** It opens when it is bound. */
    private boolean closed = true;

    @SuppressWarnings("restricted")
    private static long edge() {
        long edge = Mappings.mapPrivate(2L * PAGE) + PAGE;
        Linker linker = Linker.nativeLinker();
        ValueLayout word = ValueLayout.JAVA_LONG;
        MethodHandle protect = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("mprotect"),
                FunctionDescriptor.of(ValueLayout.JAVA_INT, word, word, ValueLayout.JAVA_INT));
        try {
            Check.that((int) protect.invokeExact(edge, (long) PAGE, 0) == 0, "the guard page is set");
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
        return edge;
    }

    void deliver(int frameId, byte[] body, boolean intoTarget) {
        if (closed || paused) {
            return;
        }
        long address = EDGE - body.length;
        Memory.putBytes(address, body);
        int header = LaneEvents.TARGET_HEADER_LENGTH;
        ReceiveTarget target =
                intoTarget && body.length > header ? events.receiveTarget(frameId, address, body.length) : null;
        if (target != null) {
            target.copy(address + header, body.length - header);
        } else if (!closed) {
            paused = events.onFrame(frameId, address, body.length) == LaneEvents.REFUSED;
        }
    }

    boolean isClosed() {
        return closed;
    }

    boolean isPaused() {
        return paused;
    }

    void toggleRoom() {
        hasRoom = !hasRoom;
        if (hasRoom && !closed) {
            events.onWritable();
        }
    }

    void hangUp() {
        if (!closed) {
            closed = true;
            events.onClosed(Status.CONNECTION_RESET);
        }
    }

    @Override
    public String name() {
        return "scripted";
    }

    @Override
    public void bind(LaneEvents events) {
        this.events = events;
        closed = false;
    }

    @Override
    public InetAddress peerHost() {
        return host;
    }

    @Override
    public int frameLimit() {
        return SMALLEST_FRAME_LIMIT;
    }

    @Override
    public int fragmentLength() {
        return 64;
    }

    @Override
    public long rendezvousThreshold() {
        return 128;
    }

    @Override
    public long reserve(int frameId, int length) {
        Check.that(length >= 0 && length <= SMALLEST_FRAME_LIMIT, "a frame keeps to the limit");
        reservedId = frameId;
        reservedLength = length;
        return hasRoom && !closed ? OUTGOING : 0;
    }

    @Override
    public boolean commit() {
        sentIds.add(reservedId);
        if (reservedId == FrameId.HANDSHAKE) {
            handshake.writeBytes(Memory.getBytes(OUTGOING, reservedLength));
        }
        if (reservedId == FrameId.GROUP_START) {
            groupToken = GroupStart.parse(OUTGOING, reservedLength).token();
        }
        int offset = switch (reservedId) {
            case FrameId.WIREUP -> 4;
            case FrameId.READY -> 8;
            case FrameId.ANNOUNCE, FrameId.ATOMIC, FrameId.SYNC_ONLY -> 16;
            case FrameId.GET -> 24;
            case FrameId.SYNC_FIRST -> 32;
            default -> reservedLength;
        };
        if (offset < reservedLength) {
            words.add(Memory.getLong(OUTGOING + offset));
        }
        return true;
    }

    @Override
    public void resume() {
        paused = false;
    }

    @Override
    public void close() {
        closed = true;
    }

    /** Gives a peer what it has been sent of a handshake, and tells whether there was any. */
    boolean passHandshakeTo(TlsPeer peer) {
        byte[] bytes = handshake.toByteArray();
        handshake.reset();
        peer.receive(bytes);
        return bytes.length > 0;
    }
}
