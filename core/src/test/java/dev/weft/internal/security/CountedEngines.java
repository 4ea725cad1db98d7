package dev.weft.internal.security;

import dev.weft.Config;
import dev.weft.TlsOptions;
import dev.weft.internal.config.Settings;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLEngine;

/** The engines of a secret, for one thread. It counts those that have not been released, as a native engine would need. */
public final class CountedEngines implements TlsOptions.EngineSource {
    /** Deriving keys would take much of a short run's time. */
    private static final Map<String, Security> OF_SECRETS = Collections.synchronizedMap(new HashMap<>());

    private final Security security;
    private final Set<SSLEngine> open = Collections.newSetFromMap(new IdentityHashMap<>());
    private boolean releasedTwice;

    /** Takes a value of {@code WEFT_SECRET}. */
    public CountedEngines(String secrets) {
        security = OF_SECRETS.computeIfAbsent(
                secrets, _ -> Security.of(Settings.of(Config.defaults().with("WEFT_SECRET", secrets))));
    }

    public Config secure(Config config) {
        return config.withTls(TlsOptions.of(this).withHostNameCheck(false));
    }

    /** Tells whether each engine has been released exactly once. */
    public boolean areAllReleased() {
        return open.isEmpty() && !releasedTwice;
    }

    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return newEngine(true);
    }

    @Override
    public SSLEngine newServerEngine() {
        return newEngine(false);
    }

    private SSLEngine newEngine(boolean isClient) {
        SSLEngine engine = security.newEngine(new Role(isClient, 0, null));
        open.add(engine);
        return engine;
    }

    @Override
    public void release(SSLEngine engine) {
        releasedTwice |= !open.remove(engine);
    }
}
