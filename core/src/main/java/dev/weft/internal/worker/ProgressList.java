package dev.weft.internal.worker;

import dev.weft.internal.transport.Transport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The transports that a progress call visits. Idle ones doze, so that the usual single busy one pays for no other. */
final class ProgressList {
    private final Transport[] all;
    private final Transport[] awake;
    private final Runnable onWake = this::wakeAll;
    private int awakeCount;

    /** The one that is awake, if there is exactly one. */
    private @Nullable Transport sole;

    ProgressList(List<Transport> transports) {
        all = transports.toArray(new Transport[0]);
        awake = all.clone();
        awakeCount = all.length;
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
        for (int index = 0; index < awakeCount; index++) {
            work += awake[index].progress();
        }
        return work;
    }

    private int drainSeveral() {
        int work = 0;
        for (int index = 0; index < awakeCount; index++) {
            work += awake[index].drain();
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

    /** Lets those doze that want to. It is for the time between two rounds. */
    void review() {
        int kept = 0;
        for (int index = 0; index < awakeCount; index++) {
            Transport transport = awake[index];
            if (!transport.suspend(onWake)) {
                awake[kept++] = transport;
            }
        }
        awakeCount = kept;
        sole = kept == 1 ? awake[0] : null;
    }

    /** Adds the others behind those that are awake, since a round may be going through these. */
    private void wakeAll() {
        sole = null;
        for (Transport transport : all) {
            if (!isAwake(transport)) {
                awake[awakeCount++] = transport;
            }
        }
    }

    private boolean isAwake(Transport transport) {
        for (int index = 0; index < awakeCount; index++) {
            if (awake[index] == transport) {
                return true;
            }
        }
        return false;
    }
}
