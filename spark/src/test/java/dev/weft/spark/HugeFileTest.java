package dev.weft.spark;

import static dev.weft.spark.ShuffleFixture.name;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Serves a sparse map output whose first block is longer than any 32-bit number. */
class HugeFileTest {
    private static final long HUGE = (4L << 30) + 1000;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(ints = {ShuffleFixture.NO_READ_BUFFERS, 2 * WindowReply.MAX_BYTES})
    void aHugeBlockIsRefusedForMemoryAndTheNextIsFound(int readBufferBytes) throws Exception {
        byte[] next = new byte[1000];
        new Random(1).nextBytes(next);
        try (ShuffleFixture fixture = new ShuffleFixture(folder, "tcp", readBufferBytes);
                BlockServer server =
                        fixture.newServer(writeAfterHole(next), fixture.diskExecutor, Duration.ofMinutes(1))) {
            RecordingListener huge = fixture.fetch(fixture.client, server.address(), List.of(name(1, 0)));
            RecordingListener after = fixture.fetch(fixture.client, server.address(), List.of(name(1, 1)));

            assertThat(huge.nextFailure(name(1, 0))).hasMessageContainingAll(HUGE + " bytes", "FetchToMem");
            assertThat(after.nextBlock(name(1, 1))).isEqualTo(next);
        }
    }

    private BlockLocator writeAfterHole(byte[] block) throws IOException {
        Path data = folder.resolve("data");
        try (FileChannel file = FileChannel.open(data, CREATE_NEW, WRITE, SPARSE)) {
            file.write(ByteBuffer.wrap(block), HUGE);
        }
        ByteBuffer offsets = ByteBuffer.allocate(3 * Long.BYTES);
        offsets.putLong(0).putLong(HUGE).putLong(HUGE + block.length);
        Path index = Files.write(folder.resolve("index"), offsets.array());
        return new IndexCache(1, (_, _) -> index, (_, _) -> data);
    }
}
