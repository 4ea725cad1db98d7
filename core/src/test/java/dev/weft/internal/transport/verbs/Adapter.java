package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.DeviceAddress;
import dev.weft.internal.io.rdma.PortAttributes;
import dev.weft.internal.io.rdma.PortAttributes.Atomics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The adapters that {@link SimulatedRdma} can stand for. Their ways of failing follow rdma-core's providers and UCX.
 * The limits that a kernel driver reports are typical values, and none was measured.
 */
public enum Adapter {
    /** A virtual function that is a limited member of the default partition and a full member of its tenant's. */
    MLX5_INFINIBAND(828, 32_767, Atomics.SAME_DEVICE),
    MLX5_ROCE(828, 32_767, Atomics.SAME_DEVICE),
    /** Its firmware makes no key for memory without relaxed ordering. */
    MLX5_RELAXED_ONLY(828, 32_767, Atomics.SAME_DEVICE),
    /** Its provider refuses more inline bytes without setting errno. */
    BROADCOM(96, 4095, Atomics.PROCESSORS_TOO),
    /** An E810 in RoCE mode, which has neither a shared receive queue nor atomics. */
    IRDMA(101, 0, Atomics.NONE),
    /** It has only datagram queue pairs. */
    EFA(32, 0, Atomics.NONE);

    public static final List<Adapter> USABLE = List.of(MLX5_INFINIBAND, MLX5_ROCE, MLX5_RELAXED_ONLY, BROADCOM, IRDMA);

    static final int TENANT_PARTITION = 0x8012;

    final int inlineLimit;
    private final int sharedReceives;
    final Atomics atomics;

    Adapter(int inlineLimit, int sharedReceives, Atomics atomics) {
        this.inlineLimit = inlineLimit;
        this.sharedReceives = sharedReceives;
        this.atomics = atomics;
    }

    boolean isInfiniband() {
        return this == MLX5_INFINIBAND;
    }

    PortAttributes attributes(int port) {
        boolean roce = !isInfiniband();
        int mtu = roce ? 3 : DeviceAddress.MTU_4096;
        return new PortAttributes(true, roce, port, mtu, 4, 4, !roce, 16, 16, sharedReceives, atomics, blamesExactly());
    }

    /** The others' providers give a failed completion the id of the oldest request that has had none. */
    boolean blamesExactly() {
        return this != BROADCOM && this != IRDMA;
    }

    /** Returns the files of its folder in sysfs. Each RoCE port is at 127.0.0.1. */
    Map<String, String> sysfs(int ports) {
        Map<String, String> files = new HashMap<>();
        files.put("node_type", this == EFA ? "7: unspecified" : "1: CA");
        for (int port = 1; port <= ports; port++) {
            String folder = "ports/" + port + "/";
            files.put(folder + "gids/0", "fe80:0000:0000:0000:0202:c9ff:fe00:000" + port);
            if (isInfiniband()) {
                files.put(folder + "pkeys/0", "0x7fff");
                files.put(folder + "pkeys/1", "0x0000");
                files.put(folder + "pkeys/2", "0x" + Integer.toHexString(TENANT_PARTITION));
                files.put(folder + "pkeys/3", "0x8034");
            } else {
                files.put(folder + "pkeys/0", "0xffff");
                files.put(folder + "gids/3", "0000:0000:0000:0000:0000:ffff:7f00:0001");
                files.put(folder + "gid_attrs/types/3", "RoCE v2");
            }
        }
        return files;
    }
}
