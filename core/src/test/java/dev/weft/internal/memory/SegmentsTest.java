package dev.weft.internal.memory;

import static dev.weft.testing.Payloads.assertBlank;
import static dev.weft.testing.Payloads.assertBytes;
import static dev.weft.testing.Payloads.assertPrefix;
import static dev.weft.testing.Payloads.blank;
import static dev.weft.testing.Payloads.onHeap;
import static dev.weft.testing.Payloads.pattern;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.Payloads;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Whichever way a length is copied, it gets all of the JDK's checks. */
@ParameterizedClass
@ValueSource(ints = {1, 8, 9, 64, Segments.BLOCK, 2 * (int) Memory.LONGEST_COPY + 8})
class SegmentsTest {
    private final int length;
    private final MemorySegment own;

    SegmentsTest(int length) {
        this.length = length;
        own = blank(length + Segments.BLOCK);
    }

    @Test
    void everyKindOfSegmentIsCopiedExactly() {
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            MemorySegment message = pattern(length, length);
            for (MemorySegment user : List.of(
                    blank(length + 16),
                    confined.allocate(length + 16),
                    shared.allocate(length + 16),
                    Arena.global().allocate(length + 16),
                    MemorySegment.ofBuffer(ByteBuffer.allocateDirect(length + 16)),
                    onHeap(blank(length + 16)),
                    MemorySegment.ofArray(new long[length / 8 + 3]))) {
                Segments.write(own.copyFrom(message).address(), user.fill(Payloads.BLANK), 3, length);
                assertBlank(user.asSlice(0, 3));
                assertPrefix(user.asSlice(3), message);
                Segments.read(user.asReadOnly(), 3, own.fill(Payloads.BLANK).address(), length);
                assertPrefix(own, message);
            }
        }
    }

    @Test
    void aRangeOutsideItsSegmentIsRefused() {
        assertRefused(blank(length - 1), 0, IndexOutOfBoundsException.class);
        assertRefused(blank(length), -1, IndexOutOfBoundsException.class);
        assertRefused(blank(length), Long.MAX_VALUE, IndexOutOfBoundsException.class);
    }

    @Test
    void aReadOnlySegmentIsNotWritten() {
        MemorySegment target = pattern(length, 1).asReadOnly();
        assertThatThrownBy(() -> Segments.write(own.address(), target, 0, length))
                .isInstanceOf(IllegalArgumentException.class);
        assertBytes(target, pattern(length, 1));
    }

    @Test
    void aClosedOrForeignArenaIsRefused() {
        for (Arena arena : List.of(Arena.ofConfined(), Arena.ofShared())) {
            MemorySegment closed = arena.allocate(length);
            arena.close();
            assertRefused(closed, 0, IllegalStateException.class);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment confined = arena.allocate(length);
            CompletableFuture.runAsync(
                            () -> assertRefused(confined, 0, WrongThreadException.class),
                            task -> Thread.ofPlatform().start(task))
                    .join();
        }
    }

    @Test
    @SuppressWarnings("restricted")
    void aShrunkFileThatIsNamedByItsAddressDoesNotCrashTheJvm(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined();
                FileChannel file = FileChannel.open(
                        folder.resolve("file"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE)) {
            long address =
                    file.map(FileChannel.MapMode.READ_WRITE, 0, length, arena).address();
            MemorySegment raw = MemorySegment.ofAddress(address).reinterpret(length);
            file.truncate(0);
            List<Runnable> copies = List.of(
                    () -> Segments.read(raw, 0, own.address(), length),
                    () -> Segments.write(own.address(), raw, 0, length));
            assertThat(copies)
                    .allSatisfy(copy -> assertThatThrownBy(() -> {
                                copy.run();
                                // The JVM throws at the latest when a native method returns.
                                var _ = Runtime.getRuntime().maxMemory();
                            })
                            .isInstanceOf(InternalError.class));
        }
    }

    private void assertRefused(MemorySegment user, long offset, Class<? extends Throwable> refusal) {
        assertThatThrownBy(() -> Segments.read(user, offset, own.address(), length))
                .isInstanceOf(refusal);
        assertThatThrownBy(() -> Segments.write(own.address(), user, offset, length))
                .isInstanceOf(refusal);
        assertBlank(own);
    }
}
