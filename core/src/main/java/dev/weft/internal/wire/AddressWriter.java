package dev.weft.internal.wire;

import static dev.weft.internal.wire.AddressFormat.DEVICE_LENGTH_MASK;
import static dev.weft.internal.wire.AddressFormat.HAS_LANES;
import static dev.weft.internal.wire.AddressFormat.HEADER_CLIENT_ID;
import static dev.weft.internal.wire.AddressFormat.HEADER_UUID;
import static dev.weft.internal.wire.AddressFormat.INTERFACE_LENGTH_MASK;
import static dev.weft.internal.wire.AddressFormat.LANE_MASK;
import static dev.weft.internal.wire.AddressFormat.LAST;
import static dev.weft.internal.wire.AddressFormat.NO_DEVICES;
import static dev.weft.internal.wire.AddressFormat.TCP;

import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.TransportAddress;
import dev.weft.internal.wire.Address.Entry;
import dev.weft.internal.wire.Address.LaneAddress;
import dev.weft.internal.wire.AddressFormat.Kind;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Packs an address in version 1, in a form that makes every native release use its simplest protocols. The address has
 * no release marker, because native UCX sends its newer messages only to peers that have one. It offers neither put nor
 * atomics, and offers get only on a device that checks keys, so that all other access to memory arrives in frames that
 * Weft can check. Each entry has a device of its own.
 */
final class AddressWriter {
    /** Active messages, a pending queue, connect to interface, synchronous callbacks and receive events. */
    private static final int CAPABILITIES = 0x00230300;

    private static final int CONNECTS_TO_INTERFACE = 1 << 16;

    /** Releases before 1.16 send the wire-up of a paired lane only over a transport that claims this. */
    private static final int ASYNCHRONOUS_CALLBACKS = 1 << 18;

    /** Get, in all three of UCX's forms. */
    private static final int GET = 0x7 << 13;

    /** The figures by which native UCX ranks lanes. It rejects an address with no bandwidth. */
    private record Performance(float overheadSeconds, float bytesPerSecond, float latencySeconds) {
        static final Performance SOCKET = new Performance(50e-6f, 1.2e9f, 10e-6f);
        static final Performance DEVICE = new Performance(75e-9f, 12e9f, 1e-6f);
        static final Performance MEMORY = new Performance(10e-9f, 12e9f, 80e-9f);

        static Performance of(TransportAddress address) {
            if (!address.has(TransportAddress.NATIVE)) {
                return SOCKET;
            }
            return address.has(TransportAddress.PAIRED) ? DEVICE : MEMORY;
        }
    }

    private static final int MAX_NATIVE_ENTRIES = 128;

    private final ByteArrayOutputStream output = new ByteArrayOutputStream();
    private final Kind kind;
    private final boolean hasPairedLanes;

    private AddressWriter(Kind kind, boolean hasPairedLanes) {
        this.hasPairedLanes = hasPairedLanes;
        this.kind = kind;
    }

    static byte[] write(Address address, Kind kind) {
        boolean hasPairedLanes = false;
        for (Entry entry : address.entries()) {
            hasPairedLanes |= entry.address().has(TransportAddress.PAIRED);
        }
        AddressWriter writer = new AddressWriter(kind, hasPairedLanes);
        writer.writeHeader(address);
        writer.writeDevices(inWireOrder(address));
        return writer.output.toByteArray();
    }

    private static List<Entry> inWireOrder(Address address) {
        List<Entry> entries = new ArrayList<>(address.entries());
        entries.sort(Comparator.comparing(entry -> entry.address().checksum() != TCP));
        WeftEntry weftEntry = address.weft();
        if (weftEntry != null) {
            entries.add(
                    new Entry(new TransportAddress(WeftEntry.CHECKSUM, new byte[0], weftEntry.toBytes()), List.of()));
        }
        return entries;
    }

    private void writeHeader(Address address) {
        if (kind != Kind.CONNECTION_MESSAGE) {
            output.write(HEADER_UUID << 4);
            writeNumber(address.uuid(), Long.BYTES);
        } else if (address.clientId() != 0) {
            output.write(HEADER_CLIENT_ID << 4);
            writeNumber(address.clientId(), Long.BYTES);
        } else {
            output.write(0);
        }
    }

    private void writeDevices(List<Entry> entries) {
        if (entries.isEmpty()) {
            output.write(NO_DEVICES);
        }
        int count = atMost(entries.size(), MAX_NATIVE_ENTRIES, "the number of transports");
        for (int i = 0; i < count; i++) {
            Entry entry = entries.get(i);
            byte[] device = kind == Kind.CONNECTION_MESSAGE
                    ? new byte[0]
                    : entry.address().device();
            output.write(atMost(entry.address().domain(), MemoryDomain.INDEX_LIMIT - 1, "a memory domain"));
            output.write(lastIf(i == count - 1) | atMost(device.length, DEVICE_LENGTH_MASK, "a device address length"));
            output.writeBytes(device);
            writeTransport(entry.address(), kind == Kind.WORKER ? List.of() : entry.lanes());
        }
    }

    private void writeTransport(TransportAddress address, List<LaneAddress> lanes) {
        writeNumber(address.checksum(), Short.BYTES);
        Performance performance = Performance.of(address);
        writeNumber(Float.floatToIntBits(performance.overheadSeconds), Float.BYTES);
        writeNumber(Float.floatToIntBits(performance.bytesPerSecond), Float.BYTES);
        writeNumber(Float.floatToIntBits(performance.latencySeconds), Float.BYTES);
        writeNumber(capabilities(address), Integer.BYTES);

        int length = atMost(address.port().length, INTERFACE_LENGTH_MASK - 1, "an interface address length");
        int lengthByte = LAST | (lanes.isEmpty() ? 0 : HAS_LANES) | length;
        if (kind == Kind.CONNECTION_MESSAGE) {
            // The resource byte. A reader that expects none takes it for the length byte of an interface address that
            // is one byte longer, and so parses the rest correctly. That address is unused in a connection through a
            // listener.
            output.write(lengthByte + 1);
        } else if (kind == Kind.WIREUP) {
            // Some releases replace a lane whose resource byte differs from the one in the connection message.
            output.write((lengthByte | HAS_LANES) + 1);
        }
        output.write(lengthByte);
        output.writeBytes(address.port());

        for (int i = 0; i < lanes.size(); i++) {
            LaneAddress lane = lanes.get(i);
            output.write(atMost(lane.bytes().length, 0xFF, "an endpoint address length"));
            output.writeBytes(lane.bytes());
            output.write(lastIf(i == lanes.size() - 1) | atMost(lane.lane(), LANE_MASK, "a lane number"));
        }
    }

    private int capabilities(TransportAddress address) {
        int capabilities = CAPABILITIES | (address.has(TransportAddress.READABLE) ? GET : 0);
        if (address.has(TransportAddress.PAIRED)) {
            return capabilities & ~CONNECTS_TO_INTERFACE;
        }
        return capabilities | (hasPairedLanes && address.checksum() == TCP ? ASYNCHRONOUS_CALLBACKS : 0);
    }

    private void writeNumber(long value, int bytes) {
        for (int i = 0; i < bytes; i++) {
            output.write((int) (value >>> (i * Byte.SIZE)));
        }
    }

    private static int lastIf(boolean last) {
        return last ? LAST : 0;
    }

    private static int atMost(int value, int limit, String field) {
        if (value < 0 || value > limit) {
            throw new IllegalArgumentException(field + " is " + value + ", but an address holds at most " + limit);
        }
        return value;
    }
}
