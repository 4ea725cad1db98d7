package dev.weft.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.netty.WeftIoHandler;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpWorkerParams;

class WeftMetricsTest {
    private final MockClock clock = new MockClock();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);

    WeftMetricsTest() {
        new WeftMetrics().bindTo(registry);
    }

    private double read(String name, String... tags) {
        clock.addSeconds(1);
        return registry.get(name).tags(tags).meter().measure().iterator().next().getValue();
    }

    @Test
    void trafficIsCountedBeyondItsWorkerAndAddsNoSeries() throws IOException {
        int series = registry.getMeters().size();
        double before = read("weft.bytes", "direction", "sent");
        try (Context context = Context.open()) {
            Worker worker = context.newWorker();
            for (int peer = 0; peer < 20; peer++) {
                worker.connect(worker.address()).send(MemorySegment.ofArray(new byte[100]), 1);
            }
            while (worker.statistics().get("unexpectedMessages") < 20) {
                worker.progress();
            }

            assertThat(List.of(read("weft.endpoints"), read("weft.messages.unexpected")))
                    .containsOnly(20.0);
            assertThat(read("weft.memory.held")).isGreaterThanOrEqualTo(2000);
        }
        System.gc();

        assertThat(read("weft.bytes", "direction", "sent") - before).isEqualTo(2000);
        assertThat(read("weft.endpoints")).isZero();
        assertThat(registry.getMeters()).hasSize(series);
        assertThat(Files.readString(Path.of("../docs/manual/monitoring.md")))
                .contains(registry.getMeters().stream()
                        .map(meter -> "`" + meter.getId().getName() + "`")
                        .toList());
    }

    @Test
    void nettysLoopsAndJucxsWorkersAreCounted() {
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(2, WeftIoHandler.newFactory());
        try (UcpContext context = new UcpContext(new UcpParams().requestTagFeature());
                var _ = context.newWorker(new UcpWorkerParams())) {
            loops.forEach(loop -> loop.submit(() -> {}).syncUninterruptibly());

            assertThat(read("weft.workers")).isEqualTo(3);
        } finally {
            loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
        }
        assertThat(read("weft.workers")).isZero();
    }
}
