package dev.weft.netty;

import io.netty.channel.IoHandlerContext;
import java.security.CodeSource;

/** Refuses a Netty that is too old. Otherwise each event loop would die in its first iteration, and connects hang. */
final class NettyVersion {
    private NettyVersion() {}

    static void check() {
        check(IoHandlerContext.class);
    }

    /** Looks for the newest method that is needed, since a repackaged Netty may not carry its version. */
    static void check(Class<?> handlerContext) {
        try {
            var _ = handlerContext.getMethod("shouldReportActiveIoTime");
        } catch (NoSuchMethodException missing) {
            CodeSource source = handlerContext.getProtectionDomain().getCodeSource();
            throw new IllegalStateException(
                    "weft-netty needs Netty 4.2.5 or later, but found an older one"
                            + (source == null ? "" : " in " + source.getLocation()),
                    missing);
        }
    }
}
