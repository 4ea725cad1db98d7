package dev.weft.internal.io.rdma;

import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.os.Ibverbs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** This host's devices, through libibverbs. The library is loaded only for a port that the settings allow. */
public final class IbverbsDriver implements RdmaDriver {
    /** The name in the report of a host that has no device. */
    private static final String NONE = "none";

    /** How the kernel's description of a processor starts for that vendor. */
    private static final String AMD = "cpu:type:x86,ven0002";

    private final String transport;
    private final Settings settings;
    private final File root;
    private @Nullable Ibverbs library;

    /** Finds this host's devices, if the settings allow the transport of this name. */
    public IbverbsDriver(String transport, Settings settings) {
        this(transport, settings, new File("/sys/class/infiniband"));
    }

    /** Looks for devices in a folder that is laid out like {@code /sys/class/infiniband}. */
    IbverbsDriver(String transport, Settings settings, File root) {
        this.transport = transport;
        this.settings = settings;
        this.root = root;
    }

    @Override
    public List<RdmaPort> discover(BiConsumer<String, String> problems) {
        List<RdmaPort> ports = new ArrayList<>();
        String[] devices = list(root);
        if (devices.length == 0) {
            problems.accept(NONE, "there is no RDMA device in " + root);
        }
        for (String name : devices) {
            File device = new File(root, name);
            for (String number : list(new File(device, "ports"))) {
                String problem = query(device, number, ports);
                if (problem != null) {
                    problems.accept(name + ":" + number, problem);
                }
            }
        }
        return ports;
    }

    /** Adds the port, or returns its problem. */
    private @Nullable String query(File device, String number, List<RdmaPort> ports) {
        String excluded = settings.whyExcluded(transport);
        if (excluded != null) {
            return excluded;
        }
        if (!settings.allowsNetworkDevice(device.getName() + ":" + number)) {
            return "UCX_NET_DEVICES excludes it";
        }
        try {
            int port = Integer.parseInt(number);
            ports.add(PortQuery.query(
                    device.getName(),
                    port,
                    path -> read(new File(device, path)),
                    () -> PortAttributes.query(library(), device.getName(), port),
                    settings));
            return null;
        } catch (WeftException unusable) {
            return unusable.status().detail();
        }
    }

    @Override
    public long lockedMemoryLimit() {
        return Ibverbs.lockedMemoryLimit();
    }

    @Override
    public boolean isActive(RdmaPort port) {
        return read(new File(root, port.device() + "/ports/" + port.number() + "/state"))
                .endsWith(": ACTIVE");
    }

    @Override
    public boolean prefersRelaxedOrdering() {
        return read(new File("/sys/devices/system/cpu/modalias")).startsWith(AMD);
    }

    /** Returns no text for an attribute that is absent or unset, which the kernel reports as an error. */
    private static String read(File attribute) {
        try {
            return Files.readString(attribute.toPath()).strip();
        } catch (IOException unset) {
            return "";
        }
    }

    @Override
    public RdmaDevice open(String device) {
        return new IbverbsDevice(library(), device, settings);
    }

    private synchronized Ibverbs library() {
        if (library == null) {
            library = Ibverbs.load();
        }
        return library;
    }

    private static String[] list(File folder) {
        String[] names = folder.list();
        if (names == null) {
            return new String[0];
        }
        Arrays.sort(names);
        return names;
    }
}
