package dev.weft.interop;

import dev.weft.interop.peer.Answer;
import dev.weft.interop.peer.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * A second network namespace, joined to the tests' own by two veth links. Each link has an IPv4 and an IPv6 network
 * from the ranges kept for documentation.
 */
final class FarHost implements AutoCloseable {
    static final int LINKS = 2;

    private static final List<String> IPV4 = List.of("192.0.2.", "198.51.100.");
    private static final List<String> IPV6 = List.of("2001:db8:1::", "2001:db8:2::");

    /** Keeps the namespace alive until its input ends. */
    private final Process keeper;

    FarHost() throws IOException {
        Fixture.requirePrivateNetwork();
        keeper = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo && exec cat").start();
        if (keeper.getInputStream().read() < 0) {
            throw new IOException("unshare could not make a network namespace");
        }
        there("ip link set lo up");
        setSecondDevice("down");
        for (int link = 0; link < LINKS; link++) {
            here("ip link add name near" + link + " type veth peer name far" + link + " netns " + keeper.pid());
            // The lower address connects the data socket, so each side has the lower one on one link.
            configure("near" + link, link, 1 + link).forEach(FarHost::here);
            configure("far" + link, link, 2 - link).forEach(this::there);
        }
        // The kernel reports a carrier up to a second late, and until then both sides would pass over the device.
        long deadline = System.nanoTime() + Answer.TIMEOUT.toNanos();
        while (!isUp("") || !isUp(enter())) {
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("the veth links did not come up");
            }
            LockSupport.parkNanos(20_000_000);
        }
    }

    /** Returns the network in which listeners are on this link. */
    Fixture.Network over(int link, boolean ipv6) {
        String prefix = (ipv6 ? IPV6 : IPV4).get(link);
        List<String> launcher = new ArrayList<>(words(enter() + "unshare --mount sh -c"));
        launcher.addAll(List.of("mount -t sysfs sysfs /sys && exec \"$@\"", "sh"));
        return new Fixture.Network(
                InetAddress.ofLiteral(prefix + (1 + link)), InetAddress.ofLiteral(prefix + (2 - link)), launcher);
    }

    /** Gives what Weft sends on a link a queueing discipline, until the result is run. */
    Runnable shape(int link, String discipline) {
        here("tc qdisc add dev near" + link + " root " + discipline);
        return () -> here("tc qdisc delete dev near" + link + " root");
    }

    @Override
    public void close() {
        for (int link = 0; link < LINKS; link++) {
            here("ip link delete near" + link);
        }
        keeper.destroyForcibly().onExit().join();
        setSecondDevice("up");
    }

    /** The portable run has a device that the far host cannot reach, and native UCX would choose its address. */
    private static void setSecondDevice(String state) {
        if (System.getenv("SECOND_ADDRESS") != null) {
            String wait = "until ip link show own0 | grep -qi 'state " + state + "'; do sleep 0.1; done";
            Programs.run(List.of("timeout", "60", "sh", "-ec", "ip link set own0 " + state + "; " + wait));
        }
    }

    private static List<String> configure(String device, int link, int host) {
        return List.of(
                "ip address add " + IPV4.get(link) + host + "/24 dev " + device,
                "ip address add " + IPV6.get(link) + host + "/64 dev " + device + " nodad",
                "ip link set " + device + " addrgenmode none",
                "ip link set " + device + " up");
    }

    private static boolean isUp(String where) {
        String links = Programs.run(words(where + "ip -oneline link show type veth"));
        return links.lines()
                        .filter(line -> line.matches(".*: (near|far)[0-9].*state UP.*"))
                        .count()
                == LINKS;
    }

    private static void here(String command) {
        Programs.run(words(command));
    }

    private void there(String command) {
        here(enter() + command);
    }

    private String enter() {
        return "nsenter --target " + keeper.pid() + " --net ";
    }

    private static List<String> words(String command) {
        return List.of(command.split(" ", -1));
    }
}
