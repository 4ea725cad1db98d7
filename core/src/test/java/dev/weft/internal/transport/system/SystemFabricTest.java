package dev.weft.internal.transport.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.Device;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.ControlConnection;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SystemFabricTest {
    private static final Config LOOPBACK_ONLY = Config.defaults().with("UCX_NET_DEVICES", "lo");

    private Fabric fabric;

    @AfterEach
    void close() {
        fabric.transports().forEach(Transport::close);
        fabric.connectionManager().close();
        fabric.loop().close();
    }

    @Test
    void offersEveryTransportBestFirst() {
        open(LOOPBACK_ONLY);
        assertThat(fabric.transports()).extracting(Transport::name).containsExactly("self", "mailbox", "tcp");
        assertThat(fabric.unavailable()).containsOnlyKeys("rc_verbs");
        assertThat(fabric.connectionManager().whyExcluded(InetAddress.getLoopbackAddress()))
                .isNull();
    }

    @Test
    void withoutTcpItStillListensButObjectsToData() {
        List<Device> devices = open(LOOPBACK_ONLY.with("UCX_TLS", "sm"));
        InetAddress loopback = InetAddress.getLoopbackAddress();
        assertThat(fabric.unavailable())
                .containsOnlyKeys("self", "rc_verbs", "tcp")
                .containsValue("excluded by UCX_TLS=sm");
        assertThat(devices)
                .filteredOn(device -> device.problem().isEmpty())
                .extracting(Device::transport)
                .containsExactly("mailbox");

        assertThat(fabric.connectionManager()
                        .listen(new InetSocketAddress(loopback, 0), ControlConnection::close)
                        .address()
                        .getPort())
                .isPositive();
        assertThat(fabric.connectionManager().whyExcluded(loopback)).isEqualTo("excluded by UCX_TLS=sm");
        assertThatThrownBy(() -> fabric.connectionManager().pair(loopback)).hasMessageContaining("UCX_TLS=sm");
    }

    @Test
    void s25_saysWhyTcpHasNoDevice() {
        open(Config.defaults().with("UCX_NET_DEVICES", "lo7").with("UCX_LOG_LEVEL", "error"));
        assertThat(fabric.unavailable().get("tcp")).contains("lo: excluded by UCX_NET_DEVICES=lo7");
        assertThat(fabric.connectionManager().whyExcluded(InetAddress.getLoopbackAddress()))
                .contains("lo is excluded");
    }

    private List<Device> open(Config config) {
        SystemFabric factory = new SystemFabric(Settings.of(config));
        fabric = factory.open(new Fabric.Host(factory.newSeed(), Lane::close));
        return factory.devices();
    }
}
