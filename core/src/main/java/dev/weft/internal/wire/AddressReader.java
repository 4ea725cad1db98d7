package dev.weft.internal.wire;

import static dev.weft.internal.wire.AddressFormat.DEVICE_LENGTH_MASK;
import static dev.weft.internal.wire.AddressFormat.HAS_LANES;
import static dev.weft.internal.wire.AddressFormat.HEADER_CLIENT_ID;
import static dev.weft.internal.wire.AddressFormat.HEADER_NAME;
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
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses a packed address, assuming either that it has resource bytes or that it has none; {@link AddressFormat} has
 * the layout.
 */
final class AddressReader {
    private static final int NO_TRANSPORTS = 0x80;
    private static final int DOMAIN_MASK = 0x7F;
    private static final int HAS_PATHS = 0x40;
    private static final int HAS_SYSTEM_DEVICE = 0x20;
    private static final int TCP_PORT_BYTES = 2;
    /** Twice native UCX's limit. It bounds the number of routes that one address can make a worker try. */
    private static final int MAX_ENTRIES = 256;

    private final ByteBuffer input;
    private final Kind kind;
    private final boolean hasResourceBytes;
    private final List<Entry> entries = new ArrayList<>();
    private boolean versionTwo;
    private @Nullable WeftEntry weftEntry;

    AddressReader(byte[] bytes, Kind kind, boolean hasResourceBytes) {
        this.input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        this.kind = kind;
        this.hasResourceBytes = hasResourceBytes;
    }

    /** Tells whether the address parses without an error and without bytes left over. */
    boolean fitsExactly() {
        try {
            read();
            return !input.hasRemaining();
        } catch (MalformedException malformed) {
            return false;
        }
    }

    /** Reads from the start. Like native UCX, it ignores what follows the last device. */
    Address read() {
        input.rewind();
        entries.clear();
        weftEntry = null;

        int flags = readHeader();
        // Releases before 1.12 send the uuid without its flag.
        boolean hasUuid = (flags & HEADER_UUID) != 0 || (!versionTwo && kind != Kind.CONNECTION_MESSAGE);
        long uuid = hasUuid ? readLong("uuid") : 0;
        long clientId = (flags & HEADER_CLIENT_ID) != 0 ? readLong("client id") : 0;
        if ((flags & HEADER_NAME) != 0 && kind != Kind.CONNECTION_MESSAGE) {
            skip(readByte("name"), "name");
        }
        require(1, "device list");
        if (Byte.toUnsignedInt(input.get(input.position())) == NO_DEVICES) {
            input.get();
        } else {
            boolean last;
            do {
                last = readDevice();
            } while (!last);
        }
        return new Address(uuid, clientId, List.copyOf(entries), weftEntry);
    }

    private int readHeader() {
        int first = readByte("header");
        int version = (first & 0xF) + 1;
        if (version > 2) {
            throw malformed("has format version " + version + ", but only 1 and 2 are known");
        }
        versionTwo = version == 2;
        return versionTwo ? readByte("header") : first >>> 4;
    }

    /** Returns whether it was the last device. A release marker is a last device with no transports. */
    private boolean readDevice() {
        int domainByte = readByte("memory domain");
        // Up to release 1.18, version 1 has flags above the index.
        int domain = readExtended(domainByte, versionTwo ? DOMAIN_MASK : MemoryDomain.INDEX_LIMIT - 1, "memory domain");
        int lengthByte = readByte("device address");
        int length = readExtended(lengthByte, DEVICE_LENGTH_MASK, "device address");
        skip(Integer.bitCount(lengthByte & (HAS_PATHS | HAS_SYSTEM_DEVICE)), "device attributes");
        byte[] device = readBytes(length, "device address");
        boolean lastTransport = (domainByte & NO_TRANSPORTS) != 0;
        while (!lastTransport) {
            lastTransport = readTransport(device, domain);
        }
        return (lengthByte & LAST) != 0;
    }

    /** Returns whether it was the device's last transport. */
    private boolean readTransport(byte[] device, int domain) {
        require(Short.BYTES, "transport name");
        int checksum = Short.toUnsignedInt(input.getShort());
        skip((versionTwo ? 8 : 16) + (hasResourceBytes ? 1 : 0), "transport attributes");
        int lengthByte = readByte("interface address");
        byte[] port =
                readBytes(readExtended(lengthByte, INTERFACE_LENGTH_MASK, "interface address"), "interface address");
        if (checksum == TCP && port.length != TCP_PORT_BYTES) {
            throw malformed("gives a TCP port of " + port.length + " bytes instead of " + TCP_PORT_BYTES);
        }
        List<LaneAddress> lanes = (lengthByte & HAS_LANES) != 0 ? readLanes() : List.of();

        WeftEntry found = checksum == WeftEntry.CHECKSUM ? WeftEntry.parse(port) : null;
        if (found != null) {
            weftEntry = found;
        } else if (entries.size() == MAX_ENTRIES) {
            throw malformed("lists more than " + MAX_ENTRIES + " transports");
        } else {
            entries.add(new Entry(new TransportAddress(checksum, device, port, domain, 0), lanes));
        }
        return (lengthByte & LAST) != 0;
    }

    private List<LaneAddress> readLanes() {
        List<LaneAddress> lanes = new ArrayList<>();
        int laneByte;
        do {
            if (lanes.size() > LANE_MASK) {
                throw malformed("lists more than " + lanes.size() + " lanes for one transport");
            }
            byte[] endpoint = readBytes(readByte("endpoint address"), "endpoint address");
            laneByte = readByte("lane number");
            lanes.add(new LaneAddress(laneByte & LANE_MASK, endpoint));
        } while ((laneByte & LAST) == 0);
        return List.copyOf(lanes);
    }

    /** Returns the value under a mask. In version 2, all ones there mean that the value is in the next byte. */
    private int readExtended(int packed, int mask, String field) {
        return versionTwo && (packed & mask) == mask ? readByte(field) : packed & mask;
    }

    private int readByte(String field) {
        require(1, field);
        return Byte.toUnsignedInt(input.get());
    }

    private long readLong(String field) {
        require(Long.BYTES, field);
        return input.getLong();
    }

    private byte[] readBytes(int length, String field) {
        require(length, field);
        byte[] bytes = new byte[length];
        input.get(bytes);
        return bytes;
    }

    private void skip(int length, String field) {
        require(length, field);
        input.position(input.position() + length);
    }

    private void require(int length, String field) {
        if (input.remaining() < length) {
            throw malformed("ends after " + input.limit() + " bytes, but its " + field + " needs "
                    + (input.position() + length));
        }
    }

    private MalformedException malformed(String problem) {
        return new MalformedException(kind.description + " " + problem);
    }
}
