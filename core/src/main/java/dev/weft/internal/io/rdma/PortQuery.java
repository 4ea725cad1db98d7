package dev.weft.internal.io.rdma;

import static dev.weft.internal.os.VerbsLayout.DEVICE_ATOMICS;
import static dev.weft.internal.os.VerbsLayout.DEVICE_READS_SERVED;
import static dev.weft.internal.os.VerbsLayout.DEVICE_READS_STARTED;
import static dev.weft.internal.os.VerbsLayout.DEVICE_SIZE;
import static dev.weft.internal.os.VerbsLayout.LINK_IS_ETHERNET;
import static dev.weft.internal.os.VerbsLayout.PORT_ACTIVE_MTU;
import static dev.weft.internal.os.VerbsLayout.PORT_GID_COUNT;
import static dev.weft.internal.os.VerbsLayout.PORT_IS_ACTIVE;
import static dev.weft.internal.os.VerbsLayout.PORT_LID;
import static dev.weft.internal.os.VerbsLayout.PORT_LINK_LAYER;
import static dev.weft.internal.os.VerbsLayout.PORT_SIZE;
import static dev.weft.internal.os.VerbsLayout.PORT_STATE;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Setting;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Ibverbs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Queries one port, through libibverbs and the device's folder in sysfs. */
final class PortQuery {
    /** The common devices serve no more reads at once, so starting more would be no faster. */
    private static final int MAX_READS = 16;

    private static final int MAX_GIDS = 256;
    private static final int GID_DIGITS = 32;

    /** An entry of a port's table of addresses. */
    record Gid(int index, int roce, long prefix, long guid) {
        /** RoCE v2 can be routed, and IPv4 is what native UCX prefers, so both ends choose alike. */
        int rank() {
            return (roce == DeviceAddress.ROCE_2 ? 4 : 0)
                    + (prefix == 0 ? 2 : 0)
                    + (prefix != DeviceAddress.LINK_LOCAL ? 1 : 0);
        }
    }

    private PortQuery() {}

    /**
     * Describes a port.
     *
     * @throws WeftException whose detail says why it cannot be used
     */
    static RdmaPort query(Ibverbs verbs, File device, int number, long wantedGid) {
        if (!read(new File(device, "node_type")).endsWith(" CA")) {
            throw unusable("it is neither InfiniBand nor RoCE");
        }
        long context = IbverbsDevice.openContext(verbs, device.getName());
        try (Scratch limits = Scratch.of(DEVICE_SIZE);
                Scratch attributes = Scratch.of(2 * PORT_SIZE)) {
            long port = attributes.address();
            int result = Math.min(verbs.queryDevice(context, limits.address()), verbs.queryPort(context, number, port));
            if (result < 0) {
                throw new WeftException(Errno.status("cannot query it", result));
            }
            if (Memory.getInt(port + PORT_STATE) != PORT_IS_ACTIVE) {
                throw unusable("its link is not active");
            }
            File folder = new File(device, "ports/" + number);
            boolean ethernet = Memory.getByte(port + PORT_LINK_LAYER) == LINK_IS_ETHERNET;
            Gid gid = chooseGid(folder, ethernet, Memory.getInt(port + PORT_GID_COUNT), wantedGid);
            int lid = ethernet ? 0 : Memory.getShort(port + PORT_LID);
            int mtu = Memory.getInt(port + PORT_ACTIVE_MTU);
            return new RdmaPort(
                    device.getName(),
                    number,
                    new DeviceAddress(gid.roce, lid, gid.prefix, gid.guid, mtu, partition(folder)),
                    gid.index,
                    Math.min(MAX_READS, Memory.getInt(limits.address() + DEVICE_READS_STARTED)),
                    Math.min(0xFF, Memory.getInt(limits.address() + DEVICE_READS_SERVED)),
                    Memory.getInt(limits.address() + DEVICE_ATOMICS) != 0);
        } finally {
            verbs.closeDevice(context);
        }
    }

    static Gid chooseGid(File port, boolean ethernet, int count, long wanted) {
        Gid best = null;
        if (wanted != Setting.AUTO || !ethernet) {
            best = readGid(port, ethernet, (int) Math.max(0, wanted));
        } else {
            for (int index = 0; index < Math.min(count, MAX_GIDS); index++) {
                Gid gid = readGid(port, true, index);
                if (gid != null && (best == null || gid.rank() > best.rank())) {
                    best = gid;
                }
            }
        }
        if (best == null) {
            throw unusable(
                    wanted == Setting.AUTO
                            ? "it has no address in this network namespace"
                            : "it has no address at UCX_IB_GID_INDEX=" + wanted);
        }
        return best;
    }

    private static @Nullable Gid readGid(File port, boolean ethernet, int index) {
        String digits = read(new File(port, "gids/" + index)).replace(":", "");
        if (digits.length() != GID_DIGITS) {
            return null;
        }
        long prefix = HexFormat.fromHexDigitsToLong(digits, 0, GID_DIGITS / 2);
        long guid = HexFormat.fromHexDigitsToLong(digits, GID_DIGITS / 2, GID_DIGITS);
        if (guid == 0) {
            return null;
        }
        if (!ethernet) {
            return new Gid(index, DeviceAddress.INFINIBAND, prefix, guid);
        }
        boolean second = read(new File(port, "gid_attrs/types/" + index)).equals("RoCE v2");
        return new Gid(index, second ? DeviceAddress.ROCE_2 : DeviceAddress.ROCE_1, prefix, guid);
    }

    /** Returns the first partition key, which queue pairs use. */
    private static int partition(File port) {
        String key = read(new File(port, "pkeys/0"));
        return key.isEmpty() ? DeviceAddress.DEFAULT_PARTITION : Integer.decode(key);
    }

    /** Returns no text for an attribute that is absent or unset, which the kernel reports as an error. */
    private static String read(File attribute) {
        try {
            return Files.readString(attribute.toPath()).strip();
        } catch (IOException unset) {
            return "";
        }
    }

    private static WeftException unusable(String problem) {
        return new WeftException(Status.NO_DEVICE.withDetail(problem));
    }
}
