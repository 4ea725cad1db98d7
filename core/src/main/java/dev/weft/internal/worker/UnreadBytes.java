package dev.weft.internal.worker;

import dev.weft.internal.memory.ByteQueue;
import dev.weft.internal.session.Account;
import dev.weft.internal.session.Session;
import dev.weft.internal.util.Cleanup;
import java.lang.ref.WeakReference;

/** Frees the stream bytes of an ended endpoint that the user has let go of, without reading or closing it. */
final class UnreadBytes implements Runnable {
    private final ByteQueue bytes;

    /** Weak, because the worker may itself refer to the session. */
    private final WeakReference<Engine> engine;

    private UnreadBytes(Engine engine, ByteQueue bytes) {
        this.engine = new WeakReference<>(engine);
        this.bytes = bytes;
    }

    static void freeWhenUnreachable(Engine engine, Session session, ByteQueue bytes) {
        Cleanup.register(session, new UnreadBytes(engine, bytes));
    }

    @Override
    public void run() {
        Engine owner = engine.get();
        if (owner != null && bytes.size() > 0) {
            owner.progress.executeIfOpen(() -> {
                Account.releaseUnreachable(owner.state.budget, bytes.size());
                bytes.clear();
            });
        }
    }
}
