package dev.weft.bench.peer;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Snapshot;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Weft's core API. */
public class WeftLibrary extends PollingLibrary {
    /** Ignores the variants, and so is what they are compared with. */
    public static final class Plain extends WeftLibrary {
        @Override
        Connector newConnector(Traffic traffic, boolean isServer) {
            return super.newConnector(Traffic.of(traffic.operation(), traffic.size(), List.of()), isServer);
        }
    }

    /** Runs a variant that its rival does not get. */
    abstract static class WithVariant extends WeftLibrary {
        private final String variant;

        WithVariant(String variant) {
            this.variant = variant;
        }

        @Override
        Connector newConnector(Traffic traffic, boolean isServer) {
            List<String> variants = Stream.concat(traffic.variants().stream(), Stream.of(variant))
                    .toList();
            return super.newConnector(Traffic.of(traffic.operation(), traffic.size(), variants), isServer);
        }
    }

    /** Both workers have 10,000 more endpoints, each with a receive and a message waiting. */
    public static final class AmongOthers extends WithVariant {
        public AmongOthers() {
            super("others=10000");
        }

        /** The other endpoints lead back to their own worker, and over TCP would use up the descriptors. */
        @Override
        Config config() {
            return super.config().with("UCX_TLS", System.getenv("UCX_TLS") + ",self");
        }
    }

    /** Puts 1,000 ranges in each call. */
    public static final class Ranges extends WithVariant {
        public Ranges() {
            super("ranges=1000");
        }
    }

    /** Another thread takes ten snapshots a second. */
    public static final class Watched extends WeftLibrary {
        @Override
        Connector newConnector(Traffic traffic, boolean isServer) {
            Thread.ofPlatform().daemon().start(() -> {
                while (Snapshot.take().totals().containsKey("messagesSent")) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                }
            });
            return super.newConnector(traffic, isServer);
        }
    }

    @Override
    Connector newConnector(Traffic traffic, boolean isServer) {
        if (traffic.has("mixed")) {
            EveryFeature.use();
        }
        return new WeftConnector(Context.open(config()), traffic, isServer);
    }

    Config config() {
        return Config.fromEnvironment();
    }

    /** The portable path. The JVM still has native access, with which the benchmark pins its threads. */
    public static final class Portable extends WeftLibrary {
        static final String OPTION = "-Ddev.weft.portable=true";

        @Override
        public List<String> jvmOptions() {
            return List.of(OPTION);
        }
    }
}
