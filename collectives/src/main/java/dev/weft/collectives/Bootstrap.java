package dev.weft.collectives;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a process finds the others of its {@link Group}: its rank, their number, and a way to exchange addresses. Immutable. */
public final class Bootstrap {
    /** The most ranks of a group. */
    public static final int MAX_SIZE = Tags.RANK_LIMIT;

    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

    /** An exchange that the caller already has, such as a Spark barrier's. Whoever can change what it carries can take a rank's place. */
    @FunctionalInterface
    public interface Allgather {
        /** Gives these bytes to every rank, and returns every rank's, in any order. It has to keep its own deadline. */
        List<byte[]> allgather(byte[] own);
    }

    final int rank;
    final int size;
    final @Nullable InetSocketAddress address;
    final @Nullable Allgather allgather;

    /** Tells this run's ranks from those of another at the same address. */
    final String job;

    private final Duration timeout;

    Bootstrap(
            int rank,
            int size,
            @Nullable InetSocketAddress address,
            @Nullable Allgather allgather,
            String job,
            Duration timeout) {
        if (size < 1 || size > MAX_SIZE || rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a group has 1 to " + MAX_SIZE
                    + " ranks, counted from 0, so there is no rank " + rank + " of " + size);
        }
        this.rank = rank;
        this.size = size;
        this.address = address;
        this.allgather = allgather;
        this.job = job;
        this.timeout = timeout;
    }

    /** Has rank 0 listen at an address of its host, to which the others connect. They may start in any order. */
    public static Bootstrap at(InetSocketAddress address, int rank, int size) {
        return at(address, rank, size, "");
    }

    static Bootstrap at(InetSocketAddress address, int rank, int size, String job) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException("the host name " + address.getHostString() + " is not resolved");
        }
        if (address.getPort() == 0) {
            throw new IllegalArgumentException("the ranks cannot meet at port 0");
        }
        return new Bootstrap(rank, size, address, null, job, DEFAULT_TIMEOUT);
    }

    /** Uses the caller's own exchange. */
    public static Bootstrap by(Allgather allgather, int rank, int size) {
        return new Bootstrap(rank, size, null, Objects.requireNonNull(allgather), "", DEFAULT_TIMEOUT);
    }

    /**
     * Reads the variables that {@code weft run}, torchrun, {@code mpirun} or {@code srun} has set. A process that none of them
     * has started is a group of one.
     *
     * @throws IllegalArgumentException if they are malformed, or do not tell where rank 0 is
     */
    public static Bootstrap fromEnvironment() {
        return fromEnvironment(System.getenv());
    }

    /** As {@link #fromEnvironment()}, with these variables. */
    public static Bootstrap fromEnvironment(Map<String, String> variables) {
        return new LauncherEnvironment(variables).read();
    }

    /** Sets how long the ranks wait for each other to start, by default 2 minutes. */
    public Bootstrap withTimeout(Duration duration) {
        if (!duration.isPositive()) {
            throw new IllegalArgumentException("a timeout must be positive, not " + duration);
        }
        return new Bootstrap(rank, size, address, allgather, job, duration);
    }

    long timeoutNanos() {
        // Deadlines are compared by subtraction, which must not overflow.
        return Math.min(TimeUnit.NANOSECONDS.convert(timeout), Long.MAX_VALUE / 4);
    }

    /** Returns this process's rank. */
    public int rank() {
        return rank;
    }

    /** Returns the number of ranks. */
    public int size() {
        return size;
    }
}
