package dev.weft.security;

import dev.weft.Config;
import dev.weft.TlsOptions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** An engine source that remembers what it has made, and what it has got back. */
final class Engines implements TlsOptions.EngineSource {
    final List<SSLEngine> made = new CopyOnWriteArrayList<>();
    final List<SSLEngine> released = new CopyOnWriteArrayList<>();
    volatile Consumer<SSLEngine> onNew = _ -> {};

    private final SSLContext context;

    Engines(SSLContext context) {
        this.context = context;
    }

    Config config() {
        return Peers.PLAIN.withTls(TlsOptions.of(this));
    }

    /** Tells whether each engine has come back exactly once. */
    boolean areAllReleased() {
        return released.size() == made.size() && released.containsAll(made);
    }

    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return remember(context.createSSLEngine(host, port));
    }

    @Override
    public SSLEngine newServerEngine() {
        return remember(context.createSSLEngine());
    }

    private SSLEngine remember(SSLEngine engine) {
        onNew.accept(engine);
        made.add(engine);
        return engine;
    }

    @Override
    public void release(SSLEngine engine) {
        released.add(engine);
    }
}
