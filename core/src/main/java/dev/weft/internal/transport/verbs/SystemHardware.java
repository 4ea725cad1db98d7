package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import dev.weft.internal.os.Ibverbs;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** This host's devices. The library is loaded only for a port that the settings allow. */
final class SystemHardware implements Hardware {
    /** The name in the report of a host that has no device. */
    static final String NONE = "none";

    private final Settings settings;
    private final File root;
    private @Nullable Ibverbs library;

    /** Looks for devices in a folder that is laid out like {@code /sys/class/infiniband}. */
    SystemHardware(Settings settings, File root) {
        this.settings = settings;
        this.root = root;
    }

    @Override
    public List<Port> survey(BiConsumer<String, String> problems) {
        List<Port> ports = new ArrayList<>();
        String[] devices = list(root);
        if (devices.length == 0) {
            problems.accept(NONE, "there is no RDMA device in " + root);
        }
        for (String name : devices) {
            File device = new File(root, name);
            for (String number : list(new File(device, "ports"))) {
                String problem = examine(device, number, ports);
                if (problem != null) {
                    problems.accept(name + ":" + number, problem);
                }
            }
        }
        return ports;
    }

    /** Adds the port, or returns its problem. */
    private @Nullable String examine(File device, String number, List<Port> ports) {
        String excluded = settings.whyExcluded(VerbsTransport.NAME);
        if (excluded != null) {
            return excluded;
        }
        if (!settings.allowsNetworkDevice(device.getName() + ":" + number)) {
            return "UCX_NET_DEVICES excludes it";
        }
        try {
            ports.add(Survey.examine(library(), device, Integer.parseInt(number), settings.get(VerbsKeys.GID_INDEX)));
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
    public Adapter open(String device) {
        return new SystemAdapter(library(), device, settings);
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
