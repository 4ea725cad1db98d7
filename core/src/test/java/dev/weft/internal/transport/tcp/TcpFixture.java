package dev.weft.internal.transport.tcp;

import dev.weft.Device;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Fabrics;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.LaneProbe;
import dev.weft.internal.transport.TransportDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** One worker's TCP on loopback, with raw sockets to talk to it. */
final class TcpFixture implements AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    final TransportDriver driver;
    private final List<AutoCloseable> resources = new ArrayList<>();
    private Fabric fabric;
    private Fabric.Host host;

    TcpFixture(String... settings) {
        Fabric.Factory real = Fabrics.only("tcp", settings);
        driver = new TransportDriver(
                new Fabric.Factory() {
                    @Override
                    public long newSeed() {
                        return real.newSeed();
                    }

                    @Override
                    public List<Device> devices() {
                        return real.devices();
                    }

                    @Override
                    public Fabric open(Fabric.Host worker) {
                        host = worker;
                        fabric = real.open(worker);
                        return fabric;
                    }
                },
                "tcp");
    }

    ConnectionManager connectionManager() {
        return fabric.connectionManager();
    }

    TcpStack stack() {
        return ((TcpConnectionManager) connectionManager()).stack;
    }

    InetSocketAddress dataPort() {
        return new InetSocketAddress(
                LOOPBACK, TcpEntry.port(driver.transport.addresses().getFirst().port()));
    }

    /** Binds a lane that was not connected by address. */
    LaneProbe probe(Lane lane) {
        host.acceptor().accept(lane);
        return driver.accepted.removeLast();
    }

    void await(BooleanSupplier condition) {
        TransportDriver.await(condition, driver);
    }

    RawSocket connect(InetSocketAddress address) {
        return own(RawSocket.connect(this, address));
    }

    RawSocket.Server listen() {
        return own(new RawSocket.Server(this));
    }

    <T extends AutoCloseable> T own(T resource) {
        resources.add(resource);
        return resource;
    }

    @Override
    public void close() {
        driver.close();
        for (AutoCloseable resource : resources) {
            RawSocket.unchecked(() -> {
                resource.close();
                return null;
            });
        }
    }
}
