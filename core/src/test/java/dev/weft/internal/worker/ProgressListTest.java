package dev.weft.internal.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.transport.PeerAddress;
import dev.weft.internal.transport.Route;
import dev.weft.internal.transport.Suspension;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.TransportAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressListTest {
    private final List<String> visits = new ArrayList<>();
    private final FakeTransport first = new FakeTransport("first");
    private final FakeTransport second = new FakeTransport("second");
    private final ProgressList list = new ProgressList(List.of(first, second));

    private final class FakeTransport implements Transport {
        final Suspension suspension = new Suspension();
        final String name;
        boolean idle = true;
        Runnable onProgress = () -> {};

        FakeTransport(String name) {
            this.name = name;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public List<TransportAddress> addresses() {
            return List.of();
        }

        @Override
        public List<Route> routes(PeerAddress peer) {
            return List.of();
        }

        @Override
        public int progress() {
            onProgress.run();
            return visit("progress");
        }

        @Override
        public int drain() {
            return visit("drain");
        }

        @Override
        public boolean suspend(Runnable onWake) {
            return suspension.suspendIf(idle, onWake);
        }

        @Override
        public boolean arm() {
            return visit("arm") == 0;
        }

        @Override
        public void close() {}

        private int visit(String what) {
            visits.add(what + " " + name);
            return 0;
        }
    }

    @Test
    void aDozingTransportIsArmedButNotPolled() {
        second.idle = false;
        list.suspendIdle();
        list.progress();
        list.drain();
        assertThat(list.arm()).isTrue();
        assertThat(visits).containsExactly("progress second", "drain second", "arm first", "arm second");
    }

    @Test
    void oneThatAnotherWakesIsDrainedInTheSameRound() {
        second.idle = false;
        second.onProgress = first.suspension::resume;
        list.suspendIdle();
        list.progress();
        list.drain();
        assertThat(visits).containsExactly("progress second", "drain second", "drain first");
    }
}
