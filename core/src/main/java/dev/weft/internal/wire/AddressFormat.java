package dev.weft.internal.wire;

import dev.weft.internal.transport.TransportAddress;

/**
 * UCX's packed address. Both of its versions are read, and version 1 is written.
 *
 * <pre>
 * header (1, or 2 in version 2)   uuid (8)?   client id (8)?   name (1 + n)?
 * 0xFF, or for each device:
 *     memory domain (1)   length (1)   paths (1)?   system device (1)?   device address
 *     for each transport:
 *         checksum (2)   attributes (16, or 8 in version 2)   resource (1)?   length (1)   interface address
 *         for each lane:  length (1)   endpoint address   lane (1)
 * </pre>
 *
 * The top bit of a length or lane byte ends its list. Which optional fields are present depends on the message that
 * carries the address, and is not encoded in the address itself. So each {@link Kind} has its own methods to parse and
 * pack. Parsing throws {@link MalformedException}.
 */
public final class AddressFormat {
    static final int TCP = TransportAddress.checksum("tcp");

    static final int HEADER_NAME = 1;
    static final int HEADER_UUID = 2;
    static final int HEADER_CLIENT_ID = 4;
    static final int NO_DEVICES = 0xFF;
    static final int LAST = 0x80;
    static final int HAS_LANES = 0x40;
    static final int DEVICE_LENGTH_MASK = 0x1F;
    static final int INTERFACE_LENGTH_MASK = 0x3F;
    static final int LANE_MASK = 0x3F;

    /** What carries an address. */
    enum Kind {
        WORKER("a worker address"),
        WIREUP("the address in a wire-up message"),
        CONNECTION_MESSAGE("the address in a connection message");

        final String description;

        Kind(String description) {
            this.description = description;
        }
    }

    private AddressFormat() {}

    /** Reads an address that an application was given. */
    public static Address parseWorker(byte[] bytes) {
        return new AddressReader(bytes, Kind.WORKER, false).read();
    }

    /** Reads the address in a WIREUP frame. */
    public static Address parseWireup(byte[] bytes) {
        return new AddressReader(bytes, Kind.WIREUP, true).read();
    }

    /**
     * Reads the address in a connection message. Only some releases and settings put a resource byte there, so it is
     * parsed both ways, and the one that consumes exactly the whole message wins.
     */
    public static Address parseConnectionMessage(byte[] bytes) {
        AddressReader withResource = new AddressReader(bytes, Kind.CONNECTION_MESSAGE, true);
        if (withResource.fitsExactly()) {
            return withResource.read();
        }
        AddressReader without = new AddressReader(bytes, Kind.CONNECTION_MESSAGE, false);
        return without.fitsExactly() ? without.read() : withResource.read();
    }

    /** Writes an address for an application. Endpoint addresses and the client id are left out. */
    public static byte[] packWorker(Address address) {
        return AddressWriter.write(address, Kind.WORKER);
    }

    /** Writes the address in a WIREUP frame. The client id is left out. */
    public static byte[] packWireup(Address address) {
        return AddressWriter.write(address, Kind.WIREUP);
    }

    /** Writes the address in a connection message. The uuid and the device addresses are left out. */
    public static byte[] packConnectionMessage(Address address) {
        return AddressWriter.write(address, Kind.CONNECTION_MESSAGE);
    }
}
