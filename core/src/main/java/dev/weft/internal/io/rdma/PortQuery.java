package dev.weft.internal.io.rdma;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Setting;
import dev.weft.internal.config.Settings;
import dev.weft.internal.config.VerbsKeys;
import java.util.HexFormat;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses how to use one port, from its attributes, its device's folder in sysfs and the settings. */
public final class PortQuery {
    /** Native UCX's class on RoCE v2. It is DSCP 26, which switches are commonly set up to carry without loss. */
    private static final int LOSSLESS_CLASS = 106;

    private static final Pattern PORT_CLASS = Pattern.compile("Global tclass=(\\d{1,3})\\b");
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
     * @param sysfs reads a file below the device's folder, and gives no text for one that is absent
     * @throws WeftException whose detail says why it cannot be used
     */
    public static RdmaPort query(
            String device, int number, UnaryOperator<String> sysfs, Supplier<PortAttributes> query, Settings settings) {
        String type = sysfs.apply("node_type");
        if (type.endsWith(" unspecified")) {
            throw unusable("it has no reliable-connection queue pairs; for AWS EFA, use UCX's srd through weft-uct");
        }
        if (!type.endsWith(" CA")) {
            throw unusable("it is neither InfiniBand nor RoCE");
        }
        PortAttributes attributes = query.get();
        if (!attributes.active()) {
            throw unusable("its link is not active");
        }
        UnaryOperator<String> port = path -> sysfs.apply("ports/" + number + "/" + path);
        boolean ethernet = attributes.ethernet();
        Gid gid = chooseGid(port, ethernet, attributes.gidCount(), settings.get(VerbsKeys.GID_INDEX));
        // RoCE has only the default partition.
        int partitionIndex =
                ethernet ? 0 : choosePartition(port, attributes.partitionCount(), settings.get(VerbsKeys.PARTITION));
        int wantedMtu = settings.get(VerbsKeys.PATH_MTU);
        DeviceAddress address = new DeviceAddress(
                gid.roce,
                ethernet ? 0 : attributes.lid(),
                gid.prefix,
                gid.guid,
                wantedMtu == 0 ? attributes.mtu() : Math.min(wantedMtu, attributes.mtu()),
                ethernet ? DeviceAddress.DEFAULT_PARTITION : readPartition(port, partitionIndex));
        long trafficClass = settings.get(VerbsKeys.TRAFFIC_CLASS);
        if (trafficClass == Setting.AUTO) {
            Matcher own = PORT_CLASS.matcher(sysfs.apply("tc/" + number + "/traffic_class"));
            int roceClass = own.find() ? Integer.parseInt(own.group(1)) : LOSSLESS_CLASS;
            trafficClass = gid.roce == DeviceAddress.ROCE_2 ? roceClass : 0;
        }
        boolean global = ethernet || attributes.requiresGlobal() || settings.get(VerbsKeys.IS_GLOBAL);
        return new RdmaPort(device, number, attributes, address, gid.index, partitionIndex, (int) trafficClass, global);
    }

    /** Returns the index of the first key with full membership, since two limited members cannot talk; or else of the first. */
    private static int choosePartition(UnaryOperator<String> port, int count, long wanted) {
        int limited = -1;
        for (int index = 0; index < count; index++) {
            int key = readPartition(port, index);
            int partition = key & ~DeviceAddress.FULL_MEMBER;
            if (partition != 0 && (wanted == Setting.AUTO || wanted == partition)) {
                if (key != partition) {
                    return index;
                }
                limited = limited < 0 ? index : limited;
            }
        }
        if (limited < 0) {
            throw unusable(
                    wanted == Setting.AUTO
                            ? "the subnet manager has put it in no partition"
                            : "it is not in the partition UCX_IB_PKEY=0x" + Long.toHexString(wanted));
        }
        return limited;
    }

    static Gid chooseGid(UnaryOperator<String> port, boolean ethernet, int count, long wanted) {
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

    private static @Nullable Gid readGid(UnaryOperator<String> port, boolean ethernet, int index) {
        String digits = port.apply("gids/" + index).replace(":", "");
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
        boolean second = port.apply("gid_attrs/types/" + index).equals("RoCE v2");
        return new Gid(index, second ? DeviceAddress.ROCE_2 : DeviceAddress.ROCE_1, prefix, guid);
    }

    private static int readPartition(UnaryOperator<String> port, int index) {
        String key = port.apply("pkeys/" + index);
        return key.isEmpty() ? 0 : Integer.decode(key);
    }

    private static WeftException unusable(String problem) {
        return new WeftException(Status.NO_DEVICE.withDetail(problem));
    }
}
