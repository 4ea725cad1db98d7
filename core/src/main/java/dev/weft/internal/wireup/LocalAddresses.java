package dev.weft.internal.wireup;

import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.TcpKeys;
import dev.weft.internal.security.Token;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.SocketPairing;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address;
import dev.weft.internal.wire.Feature;
import dev.weft.internal.wire.WeftEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** This worker's address, in the form that each step of connecting needs. */
final class LocalAddresses {
    /** The transport that native UCX shares with us, and that a listener's socket can turn into. */
    static final String TCP = "tcp";

    /** UCX counts the control connection as lane 0. */
    static final int FIRST_DATA_LANE = 1;

    /** An address has at most 128 entries, and these leave room for the paired lanes' and Weft's own. */
    private static final int MOST_ENTRIES = 96;

    /** A listener's reply has at most 2,048 bytes. */
    private static final int MOST_REPLY_BYTES = 1700;

    /** What an entry takes in that reply, besides its interface address. */
    private static final int ENTRY_BYTES = 22;

    final long uuid;

    private final Fabric fabric;
    private final Log log;
    private final int frameLimit;
    private final boolean secured;
    private final int features;

    /** Whether the data ports have been named to anyone who may connect by address, and whether they are open for groups. */
    private boolean published;

    private boolean openForGroups;

    LocalAddresses(Settings settings, Fabric fabric, long uuid) {
        this.fabric = fabric;
        this.uuid = uuid;
        log = settings.log();
        features = fabric.connectionManager().acknowledgesPromptly() ? Feature.ALL : Feature.ALL & ~Feature.PROMPT_ACKS;
        secured = settings.config().isSecured();
        frameLimit = TcpKeys.withHeaders(settings.get(TcpKeys.RX_SEG_SIZE));
    }

    Address forWorkerAddress() {
        published = true;
        return address(entries(_ -> true), false).with(pairable());
    }

    /** Lists only the transports by which a native peer can connect back. */
    Address forNativePeer() {
        published = true;
        List<Address.Entry> entries = entries(transport -> isTcp(transport) || transport.acceptsNativePeers());
        return address(entries, false);
    }

    /**
     * Lists no transport, since a Weft peer answers on the lane on which it was reached.
     *
     * @param sequence a {@linkplain WeftEntry#sequence() wide sequence number}, or 0
     * @param token that of the control connection to which the lane belongs, if that is secured
     */
    Address forWeftPeer(int sequence, boolean resumes, @Nullable Token token) {
        return new Address(
                uuid,
                0,
                List.of(),
                new WeftEntry(uuid, frameLimit, false, features, sequence, secured, resumes, token));
    }

    /** Lists where the further lanes of a group may connect: over TCP, or the transport of its first. */
    Address forLaneGroup(String first) {
        openForGroups = true;
        return address(entries(transport -> isTcp(transport) || transport.name().equals(first)), false);
    }

    /** Tells whether the data ports must take nothing but such lanes, since the program has never asked for more. */
    boolean takesOnlyJoins() {
        return openForGroups && !published;
    }

    /** Lists what a Weft client may prefer to the control connection. */
    Address forWeftClient(boolean controlCarriesData) {
        return address(entries(transport -> !isTcp(transport), MOST_REPLY_BYTES), controlCarriesData);
    }

    /** Shows the transport of a pairing and those that native UCX may move to, without endpoint addresses. */
    Address forPreRequest(SocketPairing pairing) {
        return address(List.of(new Address.Entry(pairing.address(), List.of())), false)
                .with(pairable());
    }

    Address forPairing(@Nullable SocketPairing pairing, int lane, boolean controlCarriesData) {
        if (pairing == null) {
            return address(List.of(), controlCarriesData);
        }
        List<Address.LaneAddress> lanes = List.of(new Address.LaneAddress(lane, pairing.endpointAddress()));
        return address(List.of(new Address.Entry(pairing.address(), lanes)), controlCarriesData);
    }

    /** Offers RDMA reads only with a single device. Native UCX does not say which it has chosen, and so might use the wrong key. */
    static TransportAddress advertised(PairedLaneFactory factory, TransportAddress own) {
        return factory.entries().size() == 1 ? own : own.without(TransportAddress.READABLE);
    }

    static boolean isTcp(Transport transport) {
        return transport.name().equals(TCP);
    }

    private List<Address.Entry> pairable() {
        List<Address.Entry> entries = new ArrayList<>();
        for (Transport transport : fabric.transports()) {
            PairedLaneFactory factory = transport.pairedLanes();
            if (factory != null) {
                for (TransportAddress own : factory.dependableEntries()) {
                    entries.add(new Address.Entry(advertised(factory, own), List.of()));
                }
            }
        }
        return entries;
    }

    private Address address(List<Address.Entry> entries, boolean controlCarriesData) {
        return new Address(
                uuid,
                0,
                entries,
                new WeftEntry(uuid, frameLimit, controlCarriesData, features, 0, secured, false, null));
    }

    private List<Address.Entry> entries(Predicate<Transport> wanted) {
        return entries(wanted, Integer.MAX_VALUE);
    }

    private List<Address.Entry> entries(Predicate<Transport> wanted, int mostBytes) {
        List<List<TransportAddress>> byTransport = new ArrayList<>();
        for (Transport transport : fabric.transports()) {
            if (!wanted.test(transport)) {
                continue;
            }
            try {
                byTransport.add(new ArrayList<>(transport.addresses()));
            } catch (WeftException cannotAccept) {
                log.warnRarely(
                        "cannot accept",
                        "peers cannot connect by " + transport.name() + ": " + cannotAccept.getMessage());
            }
        }
        if (trim(byTransport, mostBytes)) {
            log.warnOnce(
                    "long address",
                    "this host has more ports than an address can name; choose among them with UCX_NET_DEVICES");
        }
        List<Address.Entry> entries = new ArrayList<>();
        for (List<TransportAddress> addresses : byTransport) {
            for (TransportAddress address : addresses) {
                entries.add(new Address.Entry(address, List.of()));
            }
        }
        return entries;
    }

    /** Takes the last entries from the transports that have the most until the rest fit, and returns whether it took any. */
    private static boolean trim(List<List<TransportAddress>> byTransport, int mostBytes) {
        int count = 0;
        int bytes = 0;
        for (List<TransportAddress> addresses : byTransport) {
            for (TransportAddress address : addresses) {
                count++;
                bytes += ENTRY_BYTES + address.port().length;
            }
        }
        int before = count;
        for (; count > MOST_ENTRIES || bytes > mostBytes; count--) {
            bytes -= ENTRY_BYTES
                    + Collections.max(byTransport, Comparator.comparingInt(List::size))
                            .removeLast()
                            .port()
                            .length;
        }
        return count < before;
    }
}
