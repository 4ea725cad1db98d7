package dev.weft.internal.worker;

import dev.weft.Access;
import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Device;
import dev.weft.Region;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.shared.OwnedMemory;
import dev.weft.internal.region.RegionTable;
import dev.weft.internal.security.Security;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.system.SystemFabric;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A {@link Context}. */
public final class DefaultContext implements Context {
    private final Settings settings;
    private final Fabric.Factory fabrics;
    private final RegionTable regions;
    private final @Nullable Security security;
    private final Set<DefaultWorker> workers = new LinkedHashSet<>();
    private boolean closed;

    private DefaultContext(Settings settings, Fabric.Factory fabrics) {
        this.settings = settings;
        this.fabrics = fabrics;
        security = Security.of(settings);
        regions = new RegionTable(fabrics.domains(), fabrics::newSeed);
        List<Device> devices = fabrics.devices();
        StringBuilder problems = new StringBuilder();
        for (Device device : devices) {
            if (device.problem().isEmpty()) {
                return;
            }
            problems.append("\n  ").append(device.transport()).append(' ').append(device.name());
            problems.append(": ").append(device.problem().get());
        }
        throw new WeftException(Status.NO_DEVICE.withDetail("no transport is usable" + problems));
    }

    public static Context open(Config config) {

        Settings settings = Settings.of(config);
        return new DefaultContext(settings, new SystemFabric(settings));
    }

    /** Opens a context whose workers live in another world than this machine's. */
    public static Context open(Config config, Fabric.Factory fabrics) {
        return new DefaultContext(Settings.of(config), fabrics);
    }

    @Override
    public Config config() {
        return settings.config();
    }

    @Override
    public List<Device> devices() {
        return fabrics.devices();
    }

    @Override
    public synchronized Worker newWorker() {
        if (closed) {
            throw new IllegalStateException("the context is closed");
        }
        DefaultWorker worker = new DefaultWorker(new Engine(settings, fabrics, regions, security), this::forget);
        workers.add(worker);
        // A simulated world has a clock of its own.
        if (fabrics instanceof SystemFabric) {
            Monitor.add(worker.observer());
        }
        return worker;
    }

    private synchronized void forget(DefaultWorker worker) {
        workers.remove(worker);
    }

    @Override
    public Region allocate(long length, Access access) {
        requireRange(0, length);
        return regions.adoptAllocated(OwnedMemory.allocate(length, !Access.READ.allows(access)), access);
    }

    @Override
    public Region map(Path file, long offset, long length, Access access) throws IOException {
        requireRange(offset, length);
        return regions.adoptMapped(OwnedMemory.map(file, offset, length, !Access.READ.allows(access)), access);
    }

    @Override
    public Region register(MemorySegment memory, Access access) {
        return regions.register(memory, access);
    }

    @Override
    public Region registerUnsafe(MemorySegment memory, Access access) {
        return regions.registerAtRealAddress(memory, access);
    }

    @Override
    public void close() {
        List<DefaultWorker> open;
        synchronized (this) {
            // Two workers' threads would otherwise wait for each other.
            if (closed && workers.stream().anyMatch(DefaultWorker::isOnItsOwnThread)) {
                return;
            }
            closed = true;
            open = List.copyOf(workers);
        }
        open.forEach(DefaultWorker::closeWithContext);
        regions.close();
    }

    private static void requireRange(long offset, long length) {
        if (offset < 0 || length < 0) {
            throw new IllegalArgumentException("there is no range of " + length + " bytes at offset " + offset);
        }
    }
}
