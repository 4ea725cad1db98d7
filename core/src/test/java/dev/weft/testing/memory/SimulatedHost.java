package dev.weft.testing.memory;

import dev.weft.Config;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.Host;
import dev.weft.internal.io.HostIdentity;
import dev.weft.internal.io.HostInterface;
import dev.weft.internal.transport.tcp.NetworkDevices;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** The host of a {@link World}. It has two interfaces, so that a failed connect has a second route to try. */
final class SimulatedHost implements Host {
    private static final List<HostInterface> INTERFACES =
            List.of(withAddress("lo", true, "127.0.0.1"), withAddress("eth0", false, "192.0.2.1"));

    /** With the smallest segment size, modest frames are too long for the buffer and are read into their target. */
    private static final Config BASE = Config.defaults().with("UCX_TCP_RX_SEG_SIZE", "8k");

    // Where connects go unanswered or partitions occur, TCP's own timeouts must end within a run.
    private static final Settings RELIABLE = Settings.of(BASE);
    private static final Settings PARTITIONING = Settings.of(BASE.with("WEFT_PEER_TIMEOUT", "16ms"));
    private static final Settings UNANSWERING =
            Settings.of(PARTITIONING.config().with("WEFT_CONNECT_TIMEOUT", "15ms"));

    private final World world;

    SimulatedHost(World world) {
        this.world = world;
    }

    private static HostInterface withAddress(String name, boolean loopback, String address) {
        return new HostInterface(
                name, true, loopback, List.of(new HostInterface.Subnet(InetAddress.ofLiteral(address), 24)));
    }

    NetworkDevices devices() {
        if (world.conditions.connectFailureChance() > 0) {
            return new NetworkDevices(UNANSWERING, this);
        }
        return new NetworkDevices(world.conditions.laneFailureChance() > 0 ? PARTITIONING : RELIABLE, this);
    }

    @Override
    public List<HostInterface> interfaces() {
        return INTERFACES;
    }

    @Override
    public InetAddress sourceFor(InetSocketAddress target) {
        return target.getAddress();
    }

    @Override
    public HostIdentity identity() {
        return new HostIdentity(1, 0);
    }

    @Override
    public long socketLimit() {
        return 1 << 20;
    }

    @Override
    public long randomLong() {
        return world.nextLong();
    }
}
