package dev.weft.internal.os;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** This network namespace's interfaces. Unlike the JDK's list, it has those without an address, and every netmask. */
public final class Interfaces {
    private static final int NAME_OFFSET = 8;
    private static final int FLAGS_OFFSET = 16;
    private static final int ADDRESS_OFFSET = 24;
    private static final int NETMASK_OFFSET = 32;
    private static final int LOOPBACK = 0x8;
    private static final int UP_AND_RUNNING = 0x1 | 0x40;
    private static final MemorySegment GETIFADDRS = Libc.function("getifaddrs");
    private static final MemorySegment FREEIFADDRS = Libc.function("freeifaddrs");

    /** One network interface. */
    public record Interface(String name, boolean running, boolean loopback, List<Subnet> subnets) {}

    /** An interface's address, of which the first {@code prefixLength} bits name its network. */
    public record Subnet(InetAddress address, int prefixLength) {}

    private Interfaces() {}

    /**
     * Lists them in the kernel's order.
     *
     * @throws WeftException if the kernel refuses to list them
     */
    public static List<Interface> list() {
        long first;
        try (Scratch head = Scratch.of(Long.BYTES)) {
            int result = Libc.callInt(GETIFADDRS, head.address(), 0, 0, 0, 0);
            if (result < 0) {
                throw new WeftException(Errno.status("cannot list the network interfaces", result));
            }
            first = Memory.getLong(head.address());
        }
        Map<String, Interface> found = new LinkedHashMap<>();
        for (long entry = first; entry != 0; entry = Memory.getLong(entry)) {
            add(entry, found);
        }
        Libc.callLong(FREEIFADDRS, first, 0, 0, 0, 0, 0);
        return List.copyOf(found.values());
    }

    private static void add(long entry, Map<String, Interface> found) {
        String name = Libc.string(Memory.getLong(entry + NAME_OFFSET));
        Interface owner = found.get(name);
        if (owner == null) {
            int flags = Memory.getInt(entry + FLAGS_OFFSET);
            boolean running = (flags & UP_AND_RUNNING) == UP_AND_RUNNING;
            owner = new Interface(name, running, (flags & LOOPBACK) != 0, new ArrayList<>());
            found.put(name, owner);
        }
        long address = Memory.getLong(entry + ADDRESS_OFFSET);
        long netmask = Memory.getLong(entry + NETMASK_OFFSET);
        InetSocketAddress host = address == 0 ? null : InetSockets.get(address);
        InetSocketAddress mask = host == null || netmask == 0 ? null : InetSockets.get(netmask);
        if (host != null && mask != null) {
            int prefixLength = 0;
            for (byte part : mask.getAddress().getAddress()) {
                prefixLength += Integer.bitCount(part & 0xFF);
            }
            owner.subnets().add(new Subnet(host.getAddress(), prefixLength));
        }
    }
}
