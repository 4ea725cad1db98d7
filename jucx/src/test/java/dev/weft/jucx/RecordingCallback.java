package dev.weft.jucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert;
import org.openucx.jucx.UcxCallback;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpRequest;

/** A callback that records each status, and the threads that it ran on. */
final class RecordingCallback extends UcxCallback {
    final List<Integer> statuses = new CopyOnWriteArrayList<>();
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();

    static void assertFails(int status, ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        UcxException.class,
                        thrown -> assertThat(thrown.getStatus()).isEqualTo(status));
    }

    @Override
    public void onSuccess(UcpRequest request) {
        onError(request.getStatus(), "");
    }

    @Override
    public void onError(int status, String message) {
        threads.add(Thread.currentThread());
        statuses.add(status);
    }
}
