package dev.weft.spark;

import dev.weft.ConnectionRequest;
import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.Worker;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.network.netty.NettyBlockTransferService;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.util.Utils;

/**
 * Where a block server may listen. These are the address and the ports of Spark's own block server, because a
 * deployment's address translation and firewalls are made for those.
 *
 * @param firstPort the port to try first, or 0 for any
 * @param furtherPorts how many ports after the first may be tried
 */
record ListenRange(InetAddress host, int firstPort, int furtherPorts) {
    static ListenRange of(SparkEnv env) {
        // An executor gets its bind address on the command line, so it is in no setting. Scala exports this field.
        TransportServer sparks = ((NettyBlockTransferService) env.blockManager().blockTransferService())
                .org$apache$spark$network$netty$NettyBlockTransferService$$server;
        InetSocketAddress bound =
                (InetSocketAddress) sparks.channelFuture().channel().localAddress();
        return new ListenRange(bound.getAddress(), firstPort(env.conf()), Utils.portMaxRetries(env.conf()));
    }

    /** Tells whether the settings allow just one port, which Spark's own server takes. */
    static boolean hasOnePort(SparkConf conf) {
        return firstPort(conf) != 0 && Utils.portMaxRetries(conf) == 0;
    }

    private static int firstPort(SparkConf conf) {
        return (Integer) conf.get(package$.MODULE$.BLOCK_MANAGER_PORT());
    }

    /**
     * Listens on the first free port, and returns its address.
     *
     * @throws WeftException if none is free, or the address cannot be bound
     */
    InetSocketAddress listen(Worker worker, Consumer<ConnectionRequest> handler) {
        if (firstPort == 0) {
            return worker.listen(new InetSocketAddress(host, 0), handler).address();
        }
        for (int offset = 0; offset <= furtherPorts; offset++) {
            try {
                return worker.listen(new InetSocketAddress(host, Utils.userPort(firstPort, offset)), handler)
                        .address();
            } catch (WeftException e) {
                if (!e.status().equals(Status.BUSY)) {
                    throw e;
                }
            }
        }
        throw new WeftException(Status.BUSY.withDetail("ports " + firstPort + " to "
                + Utils.userPort(firstPort, furtherPorts) + " of " + host.getHostAddress()
                + " (spark.blockManager.port) are in use. Each executor needs two; raise spark.port.maxRetries"));
    }
}
