package dev.weft.internal.transport.verbs;

import dev.weft.Config;
import dev.weft.Device;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.io.linux.LinuxChannelFactory;
import dev.weft.internal.io.linux.LinuxHost;
import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.DeviceEvent;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.PortAttributes;
import dev.weft.internal.io.rdma.PortQuery;
import dev.weft.internal.io.rdma.RdmaDevice;
import dev.weft.internal.io.rdma.RdmaDriver;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.WorkLayout;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.NetworkDevices;
import dev.weft.internal.transport.tcp.TcpStack;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * An RDMA network in this process, under the real transport. It reads the real structures, checks keys, ranges and queue
 * sizes, and carries a request out as soon as it can. Like a device, it allocates nothing while it does.
 */
public final class SimulatedRdma {
    public static final String TRANSPORT = VerbsTransport.NAME;

    final Adapter adapter;

    /** The number of each host's ports. Those with the same number share a fabric. */
    int ports = 1;

    /** The port whose fabric loses all packets, or 0. */
    int brokenPort;

    volatile boolean linksAreUp = true;
    boolean makesQueuePairs = true;
    boolean prefersRelaxedOrdering;

    /** Files that replace or add to the adapter's in sysfs. */
    final Map<String, String> sysfs = new HashMap<>();

    final List<SimulatedDevice> devices = new ArrayList<>();

    /** The shared receive buffers that went with a destroyed queue pair. */
    int lostBuffers;

    /** Queue pairs by number and regions by key. Neither is ever reused. */
    final List<SimulatedQueuePair> pairs = new ArrayList<>();

    final List<Region> regions = new ArrayList<>();

    /** How many requests were posted, by operation; how many of them signalled; and in how many calls. */
    final long[] operations = new long[WorkLayout.OPERATION_FETCH_AND_ADD + 1];

    long signalled;
    long posts;
    long pinned;
    long pinLimit = Long.MAX_VALUE;

    /** The time by which failed probes are remembered, or null for the real one. */
    Long frozenNanos;

    private final List<String> violations = new ArrayList<>();
    private boolean blocked;

    public SimulatedRdma() {
        this(Adapter.MLX5_ROCE);
    }

    public SimulatedRdma(Adapter adapter) {
        this.adapter = adapter;
    }

    /** A memory region. Its local and remote keys differ, so that mixing them up fails. */
    final class Region implements MemoryRegion {
        final long address;
        final long length;
        final long published;
        final int access;
        final int index = regions.size();
        boolean open = true;

        Region(long address, long length, long published, int access) {
            this.address = address;
            this.length = length;
            this.published = published;
            this.access = access;
        }

        @Override
        public int localKey() {
            return 2 * index + 2;
        }

        @Override
        public int remoteKey() {
            return 2 * index + 3;
        }

        @Override
        public void close() {
            synchronized (SimulatedRdma.this) {
                open = false;
                pinned -= length;
            }
        }
    }

    /** Returns a host on this network, whose transports are this one and, if the settings allow it, TCP. */
    public Fabric.Factory newHost(Config config) {
        Settings settings = Settings.of(config);
        VerbsDevices devices = newDevices(settings);
        NetworkDevices interfaces = new NetworkDevices(settings, LinuxHost.INSTANCE);
        return new Fabric.Factory() {
            @Override
            public long newSeed() {
                return LinuxHost.INSTANCE.randomLong();
            }

            @Override
            public List<Device> devices() {
                return devices.report();
            }

            @Override
            public List<MemoryDomain> domains() {
                return devices.domains();
            }

            @Override
            public Fabric open(Fabric.Host host) {
                EpollEventLoop loop = new EpollEventLoop();
                TcpStack network = new TcpStack(interfaces, loop, new LinuxChannelFactory(loop), host);
                Transport rdma = devices.open(loop, network.connectionManager(), host);
                List<Transport> all = settings.selects("tcp") ? List.of(rdma, network.transport()) : List.of(rdma);
                return new Fabric(loop, all, Map.of(), network.connectionManager());
            }
        };
    }

    VerbsDevices newDevices(Settings settings) {
        return new VerbsDevices(settings, driver(settings), new FailedProbes() {
            @Override
            long nanoTime() {
                return frozenNanos != null ? frozenNanos : super.nanoTime();
            }
        });
    }

    /** Lists the misuses that a real device would have rejected and, once every host is closed, what was not freed. */
    public synchronized List<String> faults() {
        List<String> faults = new ArrayList<>(violations);
        if (pinned != 0 || !devices.isEmpty() || pairs.stream().anyMatch(pair -> !pair.closed)) {
            faults.add(pinned + " bytes, " + devices.size() + " devices or a queue pair were not freed");
        }
        return faults;
    }

    /** While it is blocked, no packet gets through. */
    synchronized void block(boolean blocked) {
        this.blocked = blocked;
        run();
    }

    boolean isBlocked() {
        return blocked;
    }

    /** Has every open device report an event. */
    synchronized void raise(DeviceEvent.Kind kind, int subject) {
        devices.forEach(device -> device.raise(new DeviceEvent(kind, subject)));
    }

    SimulatedQueuePair pair(int number) {
        return pairs.get(number - SimulatedQueuePair.FIRST_NUMBER);
    }

    /** Returns the queue pairs that have been connected, which leaves out those that only tried a port. */
    synchronized List<SimulatedQueuePair> connectedPairs() {
        return pairs.stream().filter(pair -> pair.peer != null).toList();
    }

    void run() {
        for (int index = 0; index < pairs.size(); index++) {
            pairs.get(index).run();
        }
    }

    void require(boolean condition, String violation) {
        if (!condition) {
            violations.add(violation);
        }
    }

    /** Returns the real address of a range, or 0 if the key does not allow the access. */
    long translate(int key, boolean remote, long address, long length, int access) {
        int index = key / 2 - 1;
        if (index < 0 || index >= regions.size() || remote != (key % 2 == 1)) {
            return 0;
        }
        Region region = regions.get(index);
        long offset = address - region.published;
        boolean allowed = region.open && (region.access & access) == access;
        return allowed && offset >= 0 && length <= region.length - offset ? region.address + offset : 0;
    }

    RdmaDriver driver(Settings settings) {
        return new RdmaDriver() {
            @Override
            public List<RdmaPort> discover(BiConsumer<String, String> problems) {
                Map<String, String> files = adapter.sysfs(ports);
                files.putAll(sysfs);
                List<RdmaPort> found = new ArrayList<>();
                for (int number = 1; number <= ports; number++) {
                    PortAttributes attributes = adapter.attributes(number);
                    try {
                        found.add(PortQuery.query(
                                "simulated", number, path -> files.getOrDefault(path, ""), () -> attributes, settings));
                    } catch (WeftException unusable) {
                        problems.accept("simulated:" + number, unusable.status().detail());
                    }
                }
                return found;
            }

            @Override
            public long lockedMemoryLimit() {
                return pinLimit;
            }

            @Override
            public InetAddress hostOf(DeviceAddress port) {
                return InetAddress.getLoopbackAddress();
            }

            @Override
            public boolean isActive(RdmaPort port) {
                return linksAreUp;
            }

            @Override
            public boolean prefersRelaxedOrdering() {
                return prefersRelaxedOrdering;
            }

            @Override
            public RdmaDevice open(String device) {
                synchronized (SimulatedRdma.this) {
                    devices.add(new SimulatedDevice(SimulatedRdma.this));
                    return devices.getLast();
                }
            }
        };
    }

    synchronized MemoryRegion pin(long address, long length, long published, int access) {
        boolean relaxed = (access & MemoryRegion.ACCESS_RELAXED_ORDERING) != 0;
        if (adapter == Adapter.MLX5_RELAXED_ONLY && !relaxed) {
            throw new WeftException(Status.IO_ERROR.withDetail("cannot pin " + length + " bytes: Invalid argument"));
        }
        require(!relaxed || (access & MemoryRegion.ACCESS_REMOTE_WRITE) == 0, "a peer's writes could pass a fence");
        require(
                adapter.atomics != PortAttributes.Atomics.NONE || (access & MemoryRegion.ACCESS_REMOTE_ATOMIC) == 0,
                "a device without atomics was asked for them");
        if (length > pinLimit - pinned) {
            throw new WeftException(Status.NO_MEMORY.withDetail("cannot pin " + length + " bytes"));
        }
        require(((address ^ published) & 4095) == 0, "a region was published at another place in its page");
        pinned += length;
        regions.add(new Region(address, length, published, access));
        return regions.getLast();
    }
}
