package dev.weft.internal.worker;

import dev.weft.internal.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The transports that a progress call polls. Idle ones are suspended, so that usually only one is called. */
final class ProgressList {
    private final Transport[] all;
    private final Transport[] active;
    private final Runnable onResume = this::resumeAll;
    private int activeCount;

    /** The one that is active, if there is exactly one. */
    private @Nullable Transport sole;

    ProgressList(List<Transport> transports) {
        all = transports.toArray(new Transport[0]);
        active = all.clone();
        activeCount = all.length;
    }

    int progress() {
        Transport only = sole;
        return only != null ? only.progress() : progressSeveral();
    }

    int drain() {
        Transport only = sole;
        return only != null ? only.drain() : drainSeveral();
    }

    private int progressSeveral() {
        int work = 0;
        for (int index = 0; index < activeCount; index++) {
            work += active[index].progress();
        }
        return work;
    }

    private int drainSeveral() {
        int work = 0;
        for (int index = 0; index < activeCount; index++) {
            work += active[index].drain();
        }
        return work;
    }

    boolean arm() {
        for (Transport transport : all) {
            if (!transport.arm()) {
                return false;
            }
        }
        return true;
    }

    /** Suspends those that are idle. It must not be called during a round. */
    void suspendIdle() {
        int kept = 0;
        for (int index = 0; index < activeCount; index++) {
            Transport transport = active[index];
            if (!transport.suspend(onResume)) {
                active[kept++] = transport;
            }
        }
        activeCount = kept;
        sole = kept == 1 ? active[0] : null;
    }

    /** Adds the others behind those that are active, since a round may be going through these. */
    private void resumeAll() {
        sole = null;
        for (Transport transport : all) {
            if (!isActive(transport)) {
                active[activeCount++] = transport;
            }
        }
    }

    private boolean isActive(Transport transport) {
        for (int index = 0; index < activeCount; index++) {
            if (active[index] == transport) {
                return true;
            }
        }
        return false;
    }
}
