package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.WeftException;
import dev.weft.cli.Version;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the report says about one end.
 *
 * @param problem why its settings give no context, or empty
 */
record Host(List<String> facts, List<String> settings, List<Port> ports, String problem) {
    private static final int MAX_PORTS = 4096;
    private static final Pattern LOCKED_MEMORY = Pattern.compile("Max locked memory +(\\S+)");
    private static final Pattern NAMES_RDMA = Pattern.compile("(?i)UCX_TLS=(?!\\^).*\\b(rc|ib|ud|dc)(_\\w+)?\\b.*");

    /** Describes this host, under the given settings. {@link Config} hides a secret itself. */
    static Host describe(Config config) {
        List<String> settings = config.given().entrySet().stream()
                .map(setting -> setting.getKey() + "=" + setting.getValue())
                .sorted()
                .toList();
        try {
            return new Host(systemFacts(), settings, ports(config), "");
        } catch (WeftException e) {
            return new Host(systemFacts(), settings, unusablePorts(config), Report.oneLine(e));
        }
    }

    private static List<Port> ports(Config config) {
        try (Context context = Context.open(config)) {
            return context.devices().stream().map(Port::of).toList();
        }
    }

    /** Only an open context lists its devices, and {@code self} lets one open when the chosen transports have none. */
    private static List<Port> unusablePorts(Config config) {
        String transports = config.get("UCX_TLS");
        if (transports.startsWith("^") || transports.equals("all")) {
            return List.of();
        }
        try {
            return ports(config.with("UCX_TLS", transports + ",self")).stream()
                    .filter(port -> !port.isUsable())
                    .toList();
        } catch (WeftException | IllegalArgumentException _) {
            return List.of();
        }
    }

    static Host read(Message message) {
        return new Host(
                message.list(),
                message.list(),
                Stream.generate(() -> Port.read(message))
                        .limit(message.number(0, MAX_PORTS))
                        .toList(),
                message.text());
    }

    Message toMessage() {
        Message message = new Message().addList(facts).addList(settings).add(ports.size());
        ports.forEach(port -> message.append(port.toMessage()));
        return message.add(problem);
    }

    List<Port> usablePorts(String transport) {
        return ports.stream()
                .filter(port -> port.isUsable() && port.transport().equals(transport))
                .toList();
    }

    boolean asksForRdma() {
        return settings.stream().anyMatch(setting -> NAMES_RDMA.matcher(setting).matches());
    }

    /** Returns the addresses of this host's interfaces. */
    static List<InetAddress> addresses() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(NetworkInterface::inetAddresses)
                    .toList();
        } catch (SocketException _) {
            return List.of();
        }
    }

    /** Returns the text of one of Linux's files, or nothing if this system lacks it. */
    static String read(String file) {
        try {
            return Files.readString(Path.of(file)).strip();
        } catch (IOException _) {
            return "";
        }
    }

    private static List<String> systemFacts() {
        List<String> facts = new ArrayList<>();
        facts.add("Weft " + Version.number() + ", Java " + Runtime.version() + " (" + System.getProperty("java.vendor")
                + ")");
        Matcher limit = LOCKED_MEMORY.matcher(read("/proc/self/limits"));
        facts.add(String.join(
                        " ",
                        System.getProperty("os.name"),
                        System.getProperty("os.version"),
                        System.getProperty("os.arch"))
                + ", " + Runtime.getRuntime().availableProcessors() + " processors"
                + (limit.find() ? ", locked memory " + limit.group(1).replaceFirst("\\d+", "$0 bytes") : ""));
        return facts;
    }
}
