package dev.weft.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;

/** A server with map outputs in a folder, and a client. Closing checks that no buffer and no mapping is left. */
final class ShuffleFixture implements AutoCloseable {
    static final InetAddress HOST = InetAddress.getLoopbackAddress();
    static final int SHUFFLE = 7;

    /** Too short for any window, so that the server maps its files. */
    static final int NO_READ_BUFFERS = 1;

    final TransferMetrics metrics = new TransferMetrics();
    final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true);
    final ExecutorService diskExecutor = Executors.newFixedThreadPool(2);
    final Context context;
    final BlockServer server;
    final BlockClient client;

    private final MemorySegment readMemory;
    private final ReadBuffers readBuffers;
    private final Path folder;
    private final Map<Long, int[]> offsetsByMap = new ConcurrentHashMap<>();
    private final Map<Long, byte[]> bytesByMap = new ConcurrentHashMap<>();

    ShuffleFixture(Path folder, String transports) {
        this(folder, transports, 2 * WindowReply.MAX_BYTES);
    }

    ShuffleFixture(Path folder, String transports, int readBufferBytes) {
        this(folder, Config.defaults().with("TLS", transports), readBufferBytes);
    }

    ShuffleFixture(Path folder, Config config, int readBufferBytes) {
        this.folder = folder;
        context = Context.open(config.with("NET_DEVICES", "lo"));
        readMemory = context.allocate(readBufferBytes, Access.READ).memory();
        readBuffers = new ReadBuffers(readMemory);
        server = newServer(diskExecutor, Duration.ofMinutes(1));
        client = new BlockClient(context, allocator, Duration.ofMinutes(1));
    }

    BlockServer newServer(Executor reads, Duration timeout) {
        return newServer(this::locate, reads, timeout);
    }

    BlockServer newServer(BlockLocator locator, Executor reads, Duration timeout) {
        return new BlockServer(context, new ListenRange(HOST, 0, 0), locator, readBuffers, reads, metrics, timeout);
    }

    static String name(long map, int partition) {
        return "shuffle_" + SHUFFLE + "_" + map + "_" + partition;
    }

    static void await(String what, BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left for " + what).isPositive();
            Thread.sleep(5);
        }
    }

    static long mappingsUnder(Path folder) {
        try {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.contains(folder.toString()))
                    .count();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Writes a map output with partitions of these lengths. */
    void write(long map, int... lengths) throws IOException {
        int[] offsets = new int[lengths.length + 1];
        Arrays.setAll(offsets, index -> index == 0 ? 0 : offsets[index - 1] + lengths[index - 1]);
        byte[] bytes = new byte[offsets[lengths.length]];
        new Random(map).nextBytes(bytes);
        Files.write(file(map), bytes);
        offsetsByMap.put(map, offsets);
        bytesByMap.put(map, bytes);
    }

    Path file(long map) {
        return folder.resolve(map + ".data");
    }

    /** Requires that the next outcomes are these blocks, with the bytes that were written. */
    void expect(RecordingListener listener, List<String> names) throws InterruptedException {
        for (String name : names) {
            Block block = Block.parse(name);
            int[] offsets = offsetsByMap.get(block.mapId());
            byte[] expected = Arrays.copyOfRange(
                    bytesByMap.get(block.mapId()), offsets[block.startPartition()], offsets[block.endPartition()]);
            assertThat(Arrays.mismatch(listener.nextBlock(name), expected))
                    .as("first wrong byte of " + name)
                    .isEqualTo(-1);
        }
    }

    RecordingListener fetch(List<String> names) {
        return fetch(client, server.address(), names);
    }

    RecordingListener fetch(BlockClient with, ServerAddress from, List<String> names) {
        RecordingListener listener = new RecordingListener();
        with.fetch(from, new Fetch(names, listener, BlockSink.InMemory::new, Runnable::run, metrics));
        return listener;
    }

    private BlockLocator.Location locate(Block block) throws IOException {
        int[] offsets = offsetsByMap.get(block.mapId());
        if (offsets == null) {
            throw new NoSuchFileException(block.mapId() + ".index");
        }
        int start = offsets[block.startPartition()];
        return new BlockLocator.Location(file(block.mapId()), start, offsets[block.endPartition()] - start);
    }

    @Override
    public void close() {
        client.close();
        server.close();
        diskExecutor.close();
        context.close();
        assertThat(allocator.metric().usedDirectMemory() + allocator.metric().usedHeapMemory())
                .as("bytes in buffers")
                .isZero();
        assertThat(mappingsUnder(folder)).as("mappings").isZero();
        if (readMemory.byteSize() != NO_READ_BUFFERS) {
            assertThat(readBuffers.take(readMemory.byteSize()))
                    .as("all read buffers")
                    .isNotNull();
        }
    }
}
