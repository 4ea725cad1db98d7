package dev.weft.cli.check;

import dev.weft.Device;
import java.io.IOException;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A device of either host.
 *
 * @param problem why it is unusable, or empty
 * @param facts what should match at the other end, such as its MTU
 */
record Port(String transport, String name, String problem, String facts) {
    private static final Pattern RDMA_NAME = Pattern.compile("([^:/]+):(\\d+)");

    static Port of(Device device) {
        Matcher rdma = RDMA_NAME.matcher(device.name());
        String facts = device.transport().endsWith("tcp")
                ? interfaceFacts(device.name())
                : rdma.matches() ? rdmaFacts("/sys/class/infiniband/" + rdma.group(1) + "/ports/" + rdma.group(2)) : "";
        return new Port(device.transport(), device.name(), device.problem().orElse(""), facts);
    }

    static Port read(Message message) {
        return new Port(message.text(), message.text(), message.text(), message.text());
    }

    Message toMessage() {
        return Message.of(transport, name, problem, facts);
    }

    boolean isUsable() {
        return problem.isEmpty();
    }

    /** Tells whether a setting turns it off, rather than a fault. */
    boolean isExcluded() {
        return problem.contains("exclude") || problem.contains("UCX_TLS") || problem.contains("WEFT_ALLOW_UNENCRYPTED");
    }

    boolean isSharedMemory() {
        return name.equals("memory");
    }

    boolean isLoopback() {
        return name.equals("lo");
    }

    /** Tells whether it is a port of an RDMA device, and not the placeholder for a missing one. */
    boolean isRdma() {
        return isRdma(transport) && RDMA_NAME.matcher(name).matches();
    }

    static boolean isRdma(String transport) {
        return transport.contains("verbs") || transport.contains("mlx5");
    }

    private static String interfaceFacts(String name) {
        try {
            NetworkInterface found = NetworkInterface.getByName(name);
            if (found == null) {
                return "";
            }
            List<String> facts = new ArrayList<>();
            found.getInterfaceAddresses().stream()
                    .filter(address -> !address.getAddress().isLinkLocalAddress())
                    .limit(4)
                    .forEach(address ->
                            facts.add(address.getAddress().getHostAddress().replaceFirst("%.*", "") + "/"
                                    + address.getNetworkPrefixLength()));
            facts.add("MTU " + found.getMTU());
            return String.join(", ", facts);
        } catch (IOException _) {
            return "";
        }
    }

    private static String rdmaFacts(String folder) {
        List<String> facts = new ArrayList<>(List.of(Host.read(folder + "/link_layer"), Host.read(folder + "/rate")));
        String key = Host.read(folder + "/pkeys/0");
        facts.add(key.isEmpty() ? "" : "partition key " + key);
        String network = Host.read(folder + "/gid_attrs/ndevs/0");
        facts.add(network.isEmpty() ? "" : "on " + network + " (" + interfaceFacts(network) + ")");
        facts.removeIf(String::isEmpty);
        return String.join(", ", facts);
    }
}
