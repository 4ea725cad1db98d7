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
 * The top bit of a length or lane byte ends its list. Which optional fields are present depends on where the address
 * travels, and the bytes do not say: hence a pair of methods for each place. Parsing throws {@link MalformedException}.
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
    static final int PORT_LENGTH_MASK = 0x3F;
    static final int LANE_MASK = 0x3F;

    /** Where an address travels. */
    enum Place {
        WORKER("a worker address"),
        WIREUP("the address in a wire-up message"),
        CALL("the address in a connection message");

        final String description;

        Place(String description) {
            this.description = description;
        }
    }

    private AddressFormat() {}

    /** Reads an address that an application was given. */
    public static Address parseWorker(byte[] bytes) {
        return new AddressReader(bytes, Place.WORKER, false).read();
    }

    /** Reads the address in a WIREUP frame. */
    public static Address parseWireup(byte[] bytes) {
        return new AddressReader(bytes, Place.WIREUP, true).read();
    }

    /**
     * Reads the address in a connection message. Only some releases and settings put a resource byte there, so both
     * readings are tried, and one that ends where the message does is preferred.
     */
    public static Address parseCall(byte[] bytes) {
        AddressReader withResource = new AddressReader(bytes, Place.CALL, true);
        if (withResource.fitsExactly()) {
            return withResource.read();
        }
        AddressReader without = new AddressReader(bytes, Place.CALL, false);
        return without.fitsExactly() ? without.read() : withResource.read();
    }

    /** Writes an address for an application. Endpoint addresses and the client id are left out. */
    public static byte[] packWorker(Address address) {
        return AddressWriter.write(address, Place.WORKER);
    }

    /** Writes the address in a WIREUP frame. The client id is left out. */
    public static byte[] packWireup(Address address) {
        return AddressWriter.write(address, Place.WIREUP);
    }

    /** Writes the address in a connection message. The uuid and the device addresses are left out. */
    public static byte[] packCall(Address address) {
        return AddressWriter.write(address, Place.CALL);
    }
}
