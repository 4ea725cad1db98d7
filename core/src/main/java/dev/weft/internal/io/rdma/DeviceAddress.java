package dev.weft.internal.io.rdma;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A port's address, as UCX packs it.
 *
 * <pre>
 * RoCE        flags (1): 08, 10 if IPv6, the version in bits 5 to 7   GID (16)
 * InfiniBand  flags (1)   LID (2)   GID's low half (8) if 40   its bytes 6 and 7 if 10, or its high half (8) if 20
 * then        MTU (1) if 02, else 4096   GID index (1) if 01   partition key (2) if 04, else the default
 * </pre>
 *
 * @param roce one of the versions here, or {@link #INFINIBAND}
 * @param prefix the first half of the GID, read as a big-endian number
 * @param guid its second half
 * @param mtu as libibverbs numbers them
 */
public record DeviceAddress(int roce, int lid, long prefix, long guid, int mtu, int partition) {
    public static final int INFINIBAND = -1;
    public static final int ROCE_1 = 0;
    public static final int ROCE_2 = 2;
    public static final int DEFAULT_PARTITION = 0xFFFF;

    /** The largest MTU, as libibverbs numbers them. */
    public static final int MTU_4096 = 5;

    static final long LINK_LOCAL = 0xFE80L << 48;

    private static final int ROCE_ANY = 3;
    private static final int VERSION_SHIFT = 5;
    private static final long SITE_LOCAL = 0xFEC0L << 48;
    static final int FULL_MEMBER = 0x8000;
    private static final int HAS_GID_INDEX = 0x01;
    private static final int HAS_MTU = 0x02;
    private static final int HAS_PARTITION = 0x04;
    private static final int ETHERNET = 0x08;
    private static final int IPV6 = 0x10;
    private static final int HAS_SHORT_PREFIX = 0x10;
    private static final int HAS_PREFIX = 0x20;
    private static final int HAS_GUID = 0x40;
    private static final int MAX_LENGTH = 22;

    /** Returns null if the bytes are no such address. */
    public static @Nullable DeviceAddress parse(byte[] bytes) {
        try {
            ByteBuffer input = ByteBuffer.wrap(bytes);
            int flags = Byte.toUnsignedInt(input.get());
            int lid = 0;
            long prefix = LINK_LOCAL;
            long guid;
            if ((flags & ETHERNET) != 0) {
                prefix = input.getLong();
                guid = input.getLong();
            } else {
                lid = readLittle(input);
                guid = (flags & HAS_GUID) != 0 ? input.getLong() : 0;
                if ((flags & HAS_SHORT_PREFIX) != 0) {
                    prefix = SITE_LOCAL | Short.toUnsignedLong(input.getShort());
                } else if ((flags & HAS_PREFIX) != 0) {
                    prefix = input.getLong();
                }
            }
            int mtu = (flags & HAS_MTU) != 0 ? input.get() : MTU_4096;
            if ((flags & HAS_GID_INDEX) != 0) {
                input.get();
            }
            int partition = (flags & HAS_PARTITION) != 0 ? readLittle(input) : DEFAULT_PARTITION;
            int roce = (flags & ETHERNET) != 0 ? flags >> VERSION_SHIFT : INFINIBAND;
            return mtu < 1 || mtu > MTU_4096 ? null : new DeviceAddress(roce, lid, prefix, guid, mtu, partition);
        } catch (BufferUnderflowException truncated) {
            return null;
        }
    }

    public byte[] toBytes() {
        ByteBuffer output = ByteBuffer.allocate(MAX_LENGTH).position(1);
        int flags;
        if (isRoce()) {
            flags = ETHERNET | (isIpv4() ? 0 : IPV6) | roce << VERSION_SHIFT;
            output.put(gid());
        } else {
            flags = HAS_GUID;
            output.putShort(Short.reverseBytes((short) lid)).putLong(guid);
            if (prefix != LINK_LOCAL) {
                flags |= HAS_PREFIX;
                output.putLong(prefix);
            }
        }
        if (mtu != MTU_4096) {
            flags |= HAS_MTU;
            output.put((byte) mtu);
        }
        if (partition != DEFAULT_PARTITION) {
            flags |= HAS_PARTITION;
            output.putShort(Short.reverseBytes((short) partition));
        }
        byte[] bytes = new byte[output.position()];
        output.put(0, (byte) flags).get(0, bytes);
        return bytes;
    }

    public boolean isRoce() {
        return roce != INFINIBAND;
    }

    boolean isIpv4() {
        return prefix == 0 && guid >>> Integer.SIZE == 0xFFFF;
    }

    byte[] gid() {
        return ByteBuffer.allocate(2 * Long.BYTES).putLong(prefix).putLong(guid).array();
    }

    /** Returns the IP address that a RoCE port's GID stands for, unless it is link-local. */
    public @Nullable InetAddress host() {
        try {
            return isRoce() && prefix != LINK_LOCAL ? InetAddress.getByAddress(gid()) : null;
        } catch (UnknownHostException impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** Returns why no packet from here can reach that port, or null if one may. */
    public @Nullable String whyUnreachable(DeviceAddress peer) {
        if (isRoce() != peer.isRoce()) {
            return "one end is InfiniBand and the other RoCE";
        }
        if (((partition ^ peer.partition) & ~FULL_MEMBER) != 0 || ((partition | peer.partition) & FULL_MEMBER) == 0) {
            return "the ends share no partition";
        }
        if (!isRoce()) {
            return prefix == peer.prefix ? null : "the ends are in different InfiniBand subnets";
        }
        if (roce != peer.roce && peer.roce != ROCE_ANY) {
            return "the ends use different versions of RoCE; match them with UCX_IB_GID_INDEX";
        }
        return roce == ROCE_1 || isIpv4() == peer.isIpv4()
                ? null
                : "one end uses IPv4 and the other IPv6; match them with UCX_IB_GID_INDEX";
    }

    /** Counts the leading bits that two RoCE addresses share, which is most for ports in the same network. */
    public int commonPrefixLength(DeviceAddress peer) {
        if (!isRoce()) {
            return 0;
        }
        return prefix == peer.prefix
                ? Long.SIZE + Long.numberOfLeadingZeros(guid ^ peer.guid)
                : Long.numberOfLeadingZeros(prefix ^ peer.prefix);
    }

    private static int readLittle(ByteBuffer input) {
        return Short.toUnsignedInt(Short.reverseBytes(input.getShort()));
    }
}
