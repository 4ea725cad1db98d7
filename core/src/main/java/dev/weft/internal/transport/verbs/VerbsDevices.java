package dev.weft.internal.transport.verbs;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.rdma.IbverbsDriver;
import dev.weft.internal.io.rdma.RdmaDriver;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One context's RDMA devices, which are discovered once. Any thread may call it. */
public final class VerbsDevices {
    public static final String TRANSPORT = VerbsTransport.NAME;

    /** Half of the domain indexes, which leaves the rest to other transports. */
    private static final int INDEX_LIMIT = MemoryDomain.INDEX_LIMIT / 2;

    private final Settings settings;
    private final RdmaDriver driver;
    private final List<Device> report = new ArrayList<>();
    private final Map<String, VerbsDomain> domains = new LinkedHashMap<>();
    private final List<UsablePort> usablePorts = new ArrayList<>();
    private final FailedProbes failedProbes;

    public VerbsDevices(Settings settings) {
        this(settings, new IbverbsDriver(TRANSPORT, settings));
    }

    public VerbsDevices(Settings settings, RdmaDriver driver) {
        this(settings, driver, new FailedProbes());
    }

    VerbsDevices(Settings settings, RdmaDriver driver, FailedProbes failedProbes) {
        this.failedProbes = failedProbes;
        this.settings = settings;
        this.driver = driver;
        Problems problems = new Problems();
        for (RdmaPort port : driver.discover(problems)) {
            String problem = tryAdd(port);
            if (problem == null) {
                report.add(DeviceReport.usable(TRANSPORT, port.name()));
            } else {
                problems.accept(port.name(), problem);
            }
        }
        if (!usablePorts.isEmpty()) {
            VerbsKeys.warnOfIgnoredRouting(settings);
        }
    }

    /** A class, since linking a lambda would cost every start-up, also on a host without devices. */
    private final class Problems implements BiConsumer<String, String> {
        @Override
        public void accept(String name, String problem) {
            report.add(DeviceReport.unusable(TRANSPORT, name, problem));
        }
    }

    private @Nullable String tryAdd(RdmaPort port) {
        VerbsDomain domain = domains.get(port.device());
        int index = MemoryDomain.FIRST_INDEX + domains.size();
        if (domain == null && index == INDEX_LIMIT) {
            return "a context uses at most " + domains.size() + " devices; choose them with UCX_NET_DEVICES";
        }
        try {
            domain = domain != null ? domain : new VerbsDomain(driver, port, index, settings);
            int mostReceives = ReceivePool.mostBuffers(settings, port, driver.lockedMemoryLimit());
            int buffers = settings.get(VerbsKeys.SEND_BUFFERS).intValue() + Math.min(mostReceives, ReceivePool.STEP);
            // The limit does not apply to a privileged process, so pinning may succeed all the same.
            if (driver.lockedMemoryLimit() < (long) buffers * VerbsLane.MESSAGE_LIMIT) {
                domain.pinBuffers(buffers).close();
            }
            usablePorts.add(
                    new UsablePort(port, domain, PortTrial.run(domain.device, port, mostReceives), mostReceives));
        } catch (WeftException refused) {
            return refused.status().detail();
        }
        domains.put(port.device(), domain);
        return null;
    }

    /** Lists every port, usable or not. */
    public List<Device> report() {
        return List.copyOf(report);
    }

    public List<MemoryDomain> domains() {
        return List.copyOf(domains.values());
    }

    /** Opens the transport for one worker. */
    public Transport open(EpollEventLoop loop, ConnectionManager connectionManager, Fabric.Host host) {
        return new VerbsTransport(settings, driver, usablePorts, failedProbes, loop, connectionManager, host);
    }
}
