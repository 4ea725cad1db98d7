package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/**
 * The client's first message: ucx_perftest 1.22's parameter structure as it lies in a 64-bit little-endian process,
 * followed by the message's sizes. It has no version field, so another release is detected by its constants.
 */
final class ParameterBlock {
    static final int LENGTH = 584;
    static final String RELEASE_ADVICE = "the other end must be weft perftest or ucx_perftest 1.22,"
            + " because each UCX release lays out its parameters differently";

    private static final int API = 0;
    private static final int COMMAND = 4;
    private static final int PATTERN = 8;
    private static final int THREAD_MODE = 12;
    private static final int THREADS = 16;
    private static final int ASYNC_MODE = 20;
    private static final int WAIT_MODE = 24;
    private static final int SEND_MEMORY = 28;
    private static final int RECEIVE_MEMORY = 32;
    private static final int SEND_ACCELERATOR = 36;
    private static final int RECEIVE_ACCELERATOR = 44;
    private static final int FLAGS = 56;
    private static final int PIECES = 72;
    private static final int STRIDE = 80;
    private static final int ALIGNMENT = 88;
    private static final int WINDOW = 96;
    private static final int WARM_UP_ITERATIONS = 104;
    private static final int WARM_UP_SECONDS = 112;
    private static final int ITERATIONS = 120;
    private static final int REPORT_SECONDS = 136;
    private static final int PERCENTILE = 144;
    private static final int DEVICE_THREADS = 168;
    private static final int DEVICE_BLOCKS = 172;
    private static final int DEVICE_WINDOW = 176;
    private static final int UCT_DEVICE = 216;
    private static final int UCT_TRANSPORT = 248;
    private static final int UCT_WINDOW = 280;
    private static final int UCT_HEADER = 288;
    private static final int SEND_LAYOUT = 296;
    private static final int RECEIVE_LAYOUT = 300;
    private static final int HEADER = 304;
    private static final int TEST = 576;

    private static final int API_UCP = 1;
    private static final int NO_API = 2;
    private static final int NO_COMMAND = 10;
    private static final int PING_PONG = 0;
    private static final int ONE_WAY = 2;
    private static final int NO_PATTERN = 4;
    private static final int WAIT_SLEEP = 1;
    private static final int WAIT_DEFAULT = 3;
    private static final int NO_ACCELERATOR = 10;
    private static final int PRINT_ERRORS = 0x80;
    private static final double WARM_UP_TIME = 0.1;
    private static final double REPORT_TIME = 1.0;

    private ParameterBlock() {}

    static byte[] encode(Parameters parameters) {
        Optional<TestKind> kind = TestKind.named(parameters.test);
        byte[] bytes = new byte[LENGTH + Long.BYTES * parameters.sizes.size()];
        ByteBuffer block = Control.littleEndian(bytes);
        putConstants(block);
        block.putInt(API, kind.isPresent() ? API_UCP : NO_API)
                .putInt(COMMAND, kind.map(known -> known.command.number).orElse(NO_COMMAND))
                .putInt(PATTERN, kind.map(ParameterBlock::pattern).orElse(NO_PATTERN))
                .putInt(THREAD_MODE, parameters.threadMode)
                .putInt(THREADS, parameters.threads)
                .putInt(WAIT_MODE, parameters.sleeps ? WAIT_SLEEP : WAIT_DEFAULT)
                .putInt(SEND_MEMORY, parameters.hostMemory ? 0 : 1)
                .putInt(
                        FLAGS,
                        parameters.flags.stream().mapToInt(flag -> flag.mask).sum() | PRINT_ERRORS)
                .putLong(PIECES, parameters.sizes.size())
                .putLong(STRIDE, parameters.stride)
                .putInt(WINDOW, parameters.window)
                .putLong(WARM_UP_ITERATIONS, parameters.warmUpIterations)
                .putLong(ITERATIONS, parameters.iterations)
                .putDouble(PERCENTILE, parameters.percentile)
                .putInt(SEND_LAYOUT, parameters.gathers ? 1 : 0)
                .putInt(RECEIVE_LAYOUT, parameters.scatters ? 1 : 0)
                .putLong(HEADER, parameters.headerLength)
                .putInt(TEST, TestKind.ALL_NAMES.indexOf(parameters.test))
                .position(LENGTH);
        parameters.sizes.forEach(block::putLong);
        return bytes;
    }

    /** Reads the block and the sizes from a source that returns as many bytes as it is asked for. */
    static Parameters decode(IntFunction<byte[]> source) {
        ByteBuffer block = Control.littleEndian(source.apply(LENGTH));
        if (!isOfThisRelease(block)) {
            throw new Failure("the client's parameters are not in a known form; " + RELEASE_ADVICE);
        }
        Parameters parameters = new Parameters();
        parameters.test = block.getInt(TEST) < 0 ? "" : TestKind.ALL_NAMES.get(block.getInt(TEST));
        parameters.threadMode = block.getInt(THREAD_MODE);
        parameters.threads = block.getInt(THREADS);
        parameters.sleeps = block.getInt(WAIT_MODE) == WAIT_SLEEP;
        parameters.hostMemory = block.getInt(SEND_MEMORY) == 0
                && block.getInt(RECEIVE_MEMORY) == 0
                && block.getInt(SEND_ACCELERATOR) == NO_ACCELERATOR;
        for (Flag flag : Flag.values()) {
            if ((block.getInt(FLAGS) & flag.mask) != 0) {
                parameters.flags.add(flag);
            }
        }
        parameters.stride = block.getLong(STRIDE);
        parameters.window = block.getInt(WINDOW);
        parameters.warmUpIterations = block.getLong(WARM_UP_ITERATIONS);
        parameters.iterations = block.getLong(ITERATIONS);
        parameters.percentile = block.getDouble(PERCENTILE);
        parameters.gathers = block.getInt(SEND_LAYOUT) != 0;
        parameters.scatters = block.getInt(RECEIVE_LAYOUT) != 0;
        parameters.headerLength = block.getLong(HEADER);
        ByteBuffer tail = Control.littleEndian(source.apply(Long.BYTES * (int) block.getLong(PIECES)));
        List<Long> sizes = new ArrayList<>();
        while (tail.hasRemaining()) {
            sizes.add(tail.getLong());
        }
        parameters.sizes = List.copyOf(sizes);
        return parameters;
    }

    private static void putConstants(ByteBuffer block) {
        byte[] none = "<none>".getBytes(StandardCharsets.US_ASCII);
        block.putInt(ASYNC_MODE, 1)
                .putInt(SEND_ACCELERATOR, NO_ACCELERATOR)
                .putInt(SEND_ACCELERATOR + Integer.BYTES, -1)
                .putInt(RECEIVE_ACCELERATOR, NO_ACCELERATOR)
                .putInt(RECEIVE_ACCELERATOR + Integer.BYTES, -1)
                .putLong(ALIGNMENT, Payload.ALIGNMENT)
                .putDouble(WARM_UP_SECONDS, WARM_UP_TIME)
                .putDouble(REPORT_SECONDS, REPORT_TIME)
                .putInt(DEVICE_THREADS, 1)
                .putInt(DEVICE_BLOCKS, 1)
                .putInt(DEVICE_WINDOW, 4)
                .put(UCT_DEVICE, none)
                .put(UCT_TRANSPORT, none)
                .putInt(UCT_WINDOW, 127)
                .putLong(UCT_HEADER, 8);
    }

    private static boolean isOfThisRelease(ByteBuffer block) {
        int test = block.getInt(TEST);
        long pieces = block.getLong(PIECES);
        return block.getDouble(WARM_UP_SECONDS) == WARM_UP_TIME
                && block.getDouble(REPORT_SECONDS) == REPORT_TIME
                && block.getDouble(PERCENTILE) >= 0
                && block.getDouble(PERCENTILE) <= 100
                && pieces >= 1
                && pieces <= Parameters.MAX_PIECES
                && test >= -1
                && test < TestKind.ALL_NAMES.size()
                && namesItsCommand(block, test);
    }

    /** The test's number is the last field, so it agrees with the first ones only if the whole length is right. */
    private static boolean namesItsCommand(ByteBuffer block, int test) {
        for (TestKind kind : TestKind.values()) {
            if (kind.number == test) {
                return block.getInt(API) == API_UCP
                        && block.getInt(COMMAND) == kind.command.number
                        && block.getInt(PATTERN) == pattern(kind);
            }
        }
        return block.getInt(API) != API_UCP;
    }

    private static int pattern(TestKind kind) {
        return kind.isPingPong() ? PING_PONG : ONE_WAY;
    }
}
