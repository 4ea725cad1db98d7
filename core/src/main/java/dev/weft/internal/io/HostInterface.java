package dev.weft.internal.io;

import java.net.InetAddress;
import java.util.List;

/** One network interface. */
public record HostInterface(String name, boolean running, boolean loopback, List<Subnet> subnets) {
    /** An interface's address, of which the first {@code prefixLength} bits name its network. */
    public record Subnet(InetAddress address, int prefixLength) {
        public boolean contains(InetAddress other) {
            byte[] ours = address.getAddress();
            byte[] theirs = other.getAddress();
            if (ours.length != theirs.length) {
                return false;
            }
            for (int bit = 0; bit < prefixLength; bit++) {
                if (((ours[bit / Byte.SIZE] ^ theirs[bit / Byte.SIZE]) & (0x80 >> (bit % Byte.SIZE))) != 0) {
                    return false;
                }
            }
            return true;
        }
    }
}
