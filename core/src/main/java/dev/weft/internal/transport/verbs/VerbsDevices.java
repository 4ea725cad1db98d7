package dev.weft.internal.transport.verbs;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.DeviceReport;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One context's RDMA devices, surveyed once. Any thread may call it. */
public final class VerbsDevices {
    public static final String TRANSPORT = VerbsTransport.NAME;

    /** Half of the domain indexes, which leaves the rest to other transports. */
    private static final int INDEX_LIMIT = MemoryDomain.INDEX_LIMIT / 2;

    private final Settings settings;
    private final Hardware hardware;
    private final List<Device> report = new ArrayList<>();
    private final Map<String, VerbsDomain> domains = new LinkedHashMap<>();
    private final List<Usable> usable = new ArrayList<>();

    /** A port, and its device. */
    record Usable(Port port, VerbsDomain domain) {}

    public VerbsDevices(Settings settings) {
        this(settings, new SystemHardware(settings, new File("/sys/class/infiniband")));
    }

    VerbsDevices(Settings settings, Hardware hardware) {
        this.settings = settings;
        this.hardware = hardware;
        Problems problems = new Problems();
        for (Port port : hardware.survey(problems)) {
            String problem = admit(port);
            if (problem == null) {
                report.add(DeviceReport.usable(TRANSPORT, port.name()));
            } else {
                problems.accept(port.name(), problem);
            }
        }
    }

    /** A class, since linking a lambda would cost every start-up, also on a host without devices. */
    private final class Problems implements BiConsumer<String, String> {
        @Override
        public void accept(String name, String problem) {
            report.add(DeviceReport.unusable(TRANSPORT, name, problem));
        }
    }

    private @Nullable String admit(Port port) {
        VerbsDomain domain = domains.get(port.device());
        if (domain == null) {
            int index = MemoryDomain.FIRST_INDEX + domains.size();
            if (index == INDEX_LIMIT) {
                return "a context uses at most " + domains.size() + " devices; choose them with UCX_NET_DEVICES";
            }
            domain = new VerbsDomain(hardware, port, index, settings.log());
        }
        int buffers = (int) (settings.get(VerbsKeys.SEND_BUFFERS) + settings.get(VerbsKeys.RECEIVE_BUFFERS));
        // The limit does not bind a privileged process, so only trying tells.
        if (hardware.lockedMemoryLimit() < (long) buffers * Buffers.LENGTH) {
            try {
                new Buffers(domain.adapter, buffers).close();
            } catch (WeftException refused) {
                return refused.status().detail();
            }
        }
        domains.put(port.device(), domain);
        usable.add(new Usable(port, domain));
        return null;
    }

    /** Lists every port, usable or not. */
    public List<Device> report() {
        return List.copyOf(report);
    }

    public List<MemoryDomain> domains() {
        return List.copyOf(domains.values());
    }

    /** Opens the transport for one worker, which pins nothing until its first lane. */
    public Transport open(EpollEventLoop poller, ConnectionManager connectionManager, Fabric.Host host) {
        return new VerbsTransport(settings, usable, poller, connectionManager, host);
    }
}
