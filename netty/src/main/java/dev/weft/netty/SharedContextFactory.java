package dev.weft.netty;

import dev.weft.Config;
import dev.weft.Context;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes handlers on one context, which is open for as long as any of them lives. */
final class SharedContextFactory implements IoHandlerFactory {
    private final Config config;
    private final PlainServers plainServers = new PlainServers(System::nanoTime);
    private @Nullable Context context;
    private int users;

    SharedContextFactory(Config config) {
        this.config = config;
    }

    @Override
    public synchronized IoHandler newHandler(ThreadAwareExecutor executor) {
        if (context == null) {
            context = Context.open(config);
        }
        users++;
        try {
            return new WeftIoHandler(executor, context, plainServers, this::release);
        } catch (RuntimeException failure) {
            release();
            throw failure;
        }
    }

    private synchronized void release() {
        if (--users == 0) {
            Objects.requireNonNull(context).close();
            context = null;
        }
    }
}
