package dev.weft.testing;

import java.util.ArrayList;
import java.util.List;

/**
 * A network namespace of a test's own, with loopback up and a {@code /sys} that shows its interfaces. It has no name
 * and no link to the host, and ends with the test's JVM at the latest. Without root it lives in a user namespace.
 */
public final class Namespace implements AutoCloseable {
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    private static final String SETUP = "mount -t sysfs sysfs /sys && ip link set lo up && echo ready && exec cat";

    private final Process holder;

    private Namespace(List<String> unshare) {
        List<String> command = new ArrayList<>(unshare);
        command.addAll(List.of("--net", "--mount", "sh", "-c", SETUP));
        holder = Commands.start(new ProcessBuilder(command).redirectErrorStream(true));
        String answer = Commands.uninterrupted(() -> holder.inputReader().readLine());
        if (!"ready".equals(answer)) {
            holder.destroyForcibly();
            throw new AssertionError("cannot create a network namespace: " + answer);
        }
    }

    public static Namespace create() {
        return new Namespace(ROOT ? List.of("unshare") : List.of("unshare", "--map-root-user"));
    }

    /** Creates another namespace, which this one can be linked with. */
    public Namespace sibling() {
        List<String> command = entry();
        command.add("unshare");
        return new Namespace(command);
    }

    /** Joins two siblings with a veth pair that has this name on both sides. Addresses are as in 10.1.0.1/24. */
    public void link(String device, String address, Namespace other, String otherAddress) {
        run("ip link add " + device + " type veth peer name " + device + " netns " + other.holder.pid());
        configure(device, address);
        other.configure(device, otherAddress);
        awaitRunning(device);
        other.awaitRunning(device);
    }

    /** Gives an interface its only address, usable at once, and brings it up. */
    public void configure(String device, String address) {
        run("ip link set " + device + " addrgenmode none && ip address add " + address + " dev " + device
                + (address.contains(":") ? " nodad" : "") + " && ip link set " + device + " up");
    }

    /** The kernel may take a second to notice a carrier. */
    public void awaitRunning(String device) {
        run("for try in $(seq 500); do ip link show " + device
                + " | grep -Eq 'state (UP|UNKNOWN)' && exit; sleep 0.02; done; exit 1");
    }

    /** Silently drops this share of the packets that arrive on an interface. 0 stops the dropping. */
    public void dropIncoming(String device, int percent) {
        String some = percent < 100 ? " numgen random mod 100 < " + percent : "";
        run("nft 'flush ruleset; add table inet loss; add chain inet loss in { type filter hook input priority 0; };"
                + (percent > 0 ? " add rule inet loss in iifname " + device + some + " counter drop" : "") + "'");
    }

    /** Runs a shell script inside, and returns what it printed. */
    public String run(String script) {
        List<String> command = entry();
        command.addAll(List.of("sh", "-c", script));
        return Commands.run(command);
    }

    /** Returns the prefix that makes a command run inside this namespace. */
    public List<String> entry() {
        if (!holder.isAlive()) {
            throw new IllegalStateException("the namespace is closed");
        }
        List<String> command = new ArrayList<>(
                List.of("nsenter", "--target", Long.toString(holder.pid()), "--net", "--mount", "--wd"));
        if (!ROOT) {
            command.addAll(List.of("--user", "--preserve-credentials"));
        }
        return command;
    }

    @Override
    public void close() {
        holder.destroyForcibly();
        Commands.uninterrupted(holder::waitFor);
    }
}
