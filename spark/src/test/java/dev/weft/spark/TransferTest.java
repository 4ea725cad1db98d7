package dev.weft.spark;

import static dev.weft.spark.Rig.name;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"all", "tcp"})
class TransferTest {
    private static final int WINDOW = WindowReply.MAX_BYTES;

    @Parameter
    String transports;

    @TempDir
    Path folder;

    private Rig rig;

    @BeforeEach
    void start() {
        rig = new Rig(folder, transports);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void blocksOfEverySizeArriveWholeAndAreCounted() throws Exception {
        int[] lengths = {0, 1, WINDOW - 1, 0, 100, 2 * WINDOW + 5, 70_000, 0};
        rig.write(1, lengths);
        List<String> names =
                IntStream.range(0, lengths.length).mapToObj(i -> name(1, i)).toList();

        rig.expect(rig.fetch(names), names);

        long total = IntStream.of(lengths).sum();
        assertThat(rig.metrics.blocksFetched.getCount()).isEqualTo(lengths.length);
        assertThat(rig.metrics.bytesFetched.getCount()).isEqualTo(total);
        Rig.await("the server's count", () -> rig.metrics.bytesServed.getCount() == total);
    }

    @Test
    void rangesOfPartitionsAndEmptyOutputsAreBlocks() throws Exception {
        rig.write(1, 10, 20, 30, 40);
        rig.write(2, 0);
        List<String> ranges = List.of(name(1, 1) + "_4", name(1, 0) + "_2");
        List<String> empty = List.of(name(2, 0));

        rig.expect(rig.fetch(ranges), ranges);
        rig.expect(rig.fetch(empty), empty);
    }

    @Test
    void moreBlocksThanOneRequestHoldsShareOneMapping() throws Exception {
        int count = 2 * WindowRequest.MAX_BLOCKS + 1;
        rig.write(1, new Random(1).ints(count, 0, 300).toArray());
        List<String> names = IntStream.range(0, count).mapToObj(i -> name(1, i)).toList();

        rig.expect(rig.fetch(names), names);

        assertThat(Rig.mappingsUnder(folder)).isEqualTo(1);
        rig.server.forget(Rig.SHUFFLE);
        Rig.await("unmapping", () -> Rig.mappingsUnder(folder) == 0);
    }

    @Test
    void moreFetchesThanTheServerAllowsWaitTheirTurn() throws Exception {
        int count = 3 * ServedClient.MAX_OPEN_REQUESTS;
        rig.write(1, new Random(2).ints(count, 1, 40_000).toArray());

        List<Outcomes> fetches = IntStream.range(0, count)
                .mapToObj(i -> rig.fetch(List.of(name(1, i))))
                .toList();

        for (int i = 0; i < count; i++) {
            rig.expect(fetches.get(i), List.of(name(1, i)));
        }
    }

    @Test
    void aMissingBlockIsTheFirstToFailAndIsNotRetried() throws Exception {
        rig.write(1, 500, 600);

        Outcomes outcomes = rig.fetch(List.of(name(1, 0), name(2, 0), name(1, 1)));

        rig.expect(outcomes, List.of(name(1, 0)));
        assertThat(outcomes.nextFailure(name(2, 0)))
                .isNotInstanceOf(IOException.class)
                .hasMessageContaining("2.index");
        assertThat(outcomes.nextFailure(name(1, 1))).hasMessageContaining("2.index");
        rig.expect(rig.fetch(List.of(name(1, 1))), List.of(name(1, 1)));
    }

    @Test
    void aDataFileShorterThanItsIndexIsRefused() throws Exception {
        rig.write(1, 50_000);
        Files.write(rig.file(1), new byte[100]);

        assertThat(rig.fetch(List.of(name(1, 0))).nextFailure(name(1, 0))).hasMessageContaining("cannot read");
    }

    @Test
    void anotherExecutorOnTheSamePortServesNothing() throws Exception {
        rig.write(1, 10);
        ServerAddress real = rig.server.address();

        Outcomes outcomes =
                rig.fetch(rig.client, new ServerAddress(real.socket(), real.serverId() + 1), List.of(name(1, 0)));

        assertThat(outcomes.nextFailure(name(1, 0))).hasMessageContaining("another executor");
    }

    @Test
    void aServerThatStopsInTheMiddleOfABlockFailsTheRest() throws Exception {
        rig.write(1, 10, 2 * WINDOW, 10);
        Outcomes outcomes = new Outcomes();
        BlockSink.Factory sinks = length -> {
            if (length > WINDOW) {
                rig.server.close();
            }
            return new BlockSink.InMemory(length);
        };

        rig.client.fetch(
                rig.server.address(),
                new Fetch(List.of(name(1, 0), name(1, 1), name(1, 2)), outcomes, sinks, rig.disk, rig.metrics));

        rig.expect(outcomes, List.of(name(1, 0)));
        assertThat(outcomes.nextFailure(name(1, 1))).isInstanceOf(IOException.class);
        assertThat(outcomes.nextFailure(name(1, 2))).isInstanceOf(IOException.class);
    }

    @Test
    void closingTheClientEndsEveryFetchOnce() throws Exception {
        rig.write(1, WINDOW / 8);
        List<Outcomes> fetches = IntStream.range(0, 2 * WindowRequest.MAX_OPEN)
                .mapToObj(_ -> rig.fetch(List.of(name(1, 0))))
                .toList();
        Rig.await("the first window", () -> rig.metrics.bytesServed.getCount() > 0);

        rig.client.close();

        for (Outcomes outcomes : fetches) {
            outcomes.releaseNext(name(1, 0));
            assertThat(outcomes.unread()).isEmpty();
        }
        assertThat(rig.fetch(List.of(name(1, 0))).nextFailure(name(1, 0))).hasMessageContaining("closed");
    }
}
