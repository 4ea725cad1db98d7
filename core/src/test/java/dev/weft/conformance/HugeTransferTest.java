package dev.weft.conformance;

import static dev.weft.testing.Payloads.assertPrefix;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Request;
import dev.weft.testing.Payloads;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Transfers just below and above 2 GiB, and above 4 GiB. It needs about 4 GiB of memory. */
@Tag("extended")
class HugeTransferTest extends ConnectedRig {
    private static final List<Long> HUGE = List.of((1L << 31) - 1, 1L << 31, (1L << 32) + 1);
    private static final long BUFFER_SIZE = HUGE.getLast() + 1;

    /** A prime, so that the marker bytes fall on every position within a frame. */
    private static final long MARKER_DISTANCE = 1_000_003;

    private static Arena arena;
    private static MemorySegment source;
    private static MemorySegment target;

    /** The source is a sparse file, so only its marker bytes take up memory or disk. */
    @BeforeAll
    static void mapBuffers(@TempDir Path folder) throws IOException {
        arena = Arena.ofShared();
        try (FileChannel zeros = FileChannel.open(folder.resolve("source"), CREATE_NEW, READ, WRITE)) {
            source = zeros.map(FileChannel.MapMode.READ_WRITE, 0, BUFFER_SIZE, arena);
        }
        for (long offset = 0; offset + Long.BYTES < BUFFER_SIZE; offset += MARKER_DISTANCE) {
            source.set(ValueLayout.JAVA_LONG_UNALIGNED, offset, ~offset);
        }
        HUGE.forEach(length -> source.set(ValueLayout.JAVA_BYTE, length - 1, (byte) 0x5A));
        target = arena.allocate(BUFFER_SIZE);
    }

    @AfterAll
    static void unmapBuffers() {
        arena.close();
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP})
    void taggedMessages() {
        transferEachLength((from, to) -> List.of(receiver.receive(to, TAG), out.send(from, TAG)));
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP})
    void activeMessages() {
        transferEachLength((from, to) -> {
            List<Request> requests = new ArrayList<>();
            receiver.onActiveMessage(1, message -> requests.add(message.receive(to)));
            requests.add(out.sendActive(1, MemorySegment.NULL, from));
            until(() -> requests.size() == 2);
            return requests;
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP})
    void streams() {
        transferEachLength((from, to) ->
                List.of(back.stream().receiveFully(to), out.stream().send(from)));
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP})
    void puts() {
        transferEachLength((from, to) -> {
            Request put = reach(receiverContext.register(to, Access.WRITE)).put(from, 0);
            succeed(put, out.flush());
            return List.of(put);
        });
    }

    @Conformance(
            by = Setup.Way.ADDRESS,
            only = {Setup.MAILBOX, Setup.TCP})
    void gets() {
        transferEachLength((from, to) ->
                List.of(reach(receiverContext.register(from, Access.READ)).get(to, 0)));
    }

    private void transferEachLength(BiFunction<MemorySegment, MemorySegment, List<Request>> transfer) {
        for (long length : HUGE) {
            MemorySegment buffer = target.asSlice(0, length + 1).fill(Payloads.BLANK);
            for (Request request : transfer.apply(source.asSlice(0, length), buffer.asSlice(0, length))) {
                assertThat(succeed(request).length()).isEqualTo(length);
            }
            assertPrefix(buffer, source.asSlice(0, length));
        }
    }
}
