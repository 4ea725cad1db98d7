package dev.weft.fuzz;

import dev.weft.Config;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Lane;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.transport.system.SystemFabric;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.AddressFormat;
import dev.weft.internal.wire.MalformedException;

/** Worker addresses: parsed, and then read by each transport. */
public final class AddressTarget {
    private AddressTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        Address address;
        try {
            address = AddressFormat.parseWorker(bytes);
        } catch (MalformedException refused) {
            return;
        }
        for (Address.Entry entry : address.entries()) {
            TransportAddress transport = entry.address();
            Check.that(transport.device().length + transport.port().length < bytes.length, "an entry is in its bytes");
        }
        Planner.routes(address);
    }

    /** Lets this machine's transports read the entries. Planning a route sends nothing. */
    static final class Planner {
        private static final Fabric FABRIC = new SystemFabric(
                        Settings.of(Config.defaults().with("UCX_NET_DEVICES", "lo")))
                .open(new Fabric.Host(1, Lane::close));

        private Planner() {}

        static void routes(Address address) {
            for (Transport transport : FABRIC.transports()) {
                try {
                    Check.that(!transport.routes(address.toPeer()).isEmpty(), "no route is an exception");
                } catch (WeftException unreachable) {
                    Check.that(!unreachable.status().detail().isEmpty(), "a refusal has a reason");
                }
            }
        }
    }
}
