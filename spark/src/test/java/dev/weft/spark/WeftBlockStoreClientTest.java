package dev.weft.spark;

import static dev.weft.spark.ShuffleFixture.name;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.ConnectionRequest;
import dev.weft.WorkerThread;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.SimpleDownloadFile;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WeftBlockStoreClientTest {
    private static final List<String> BLOCKS = List.of(name(1, 0), name(1, 1));
    private static final TransportConf CONF =
            new TransportConf("shuffle", new MapConfigProvider(Map.of("spark.shuffle.io.retryWait", "0s")));

    /** The driver's successive answers to lookups. Once they run out, it says that the executor is gone. */
    private final Queue<ServerAddress> answers = new ConcurrentLinkedQueue<>();

    @TempDir
    Path folder;

    private ShuffleFixture fixture;
    private WorkerThread rejecting;
    private WeftBlockStoreClient client;

    @BeforeEach
    void start() throws IOException {
        fixture = new ShuffleFixture(folder, "all");
        rejecting = WorkerThread.start(fixture.context.newWorker());
        fixture.write(1, WindowReply.MAX_BYTES + 1000, 20);
        client = new WeftBlockStoreClient(
                fixture.client,
                (_, _) -> Optional.ofNullable(answers.poll()),
                CONF,
                fixture.diskExecutor,
                fixture.metrics);
    }

    @AfterEach
    void stop() {
        rejecting.close();
        fixture.close();
    }

    @Test
    void theDriverIsAskedOnce() throws Exception {
        answers.add(fixture.server.address());

        fixture.expect(fetch(null), BLOCKS);
        fixture.expect(fetch(null), BLOCKS);
    }

    @Test
    void aBrokenConnectionIsRetried() throws Exception {
        answers.addAll(List.of(brokenServer(), fixture.server.address()));

        fixture.expect(fetch(null), BLOCKS);

        assertThat(fixture.metrics.failedFetches.getCount()).isOne();
    }

    @Test
    void retriesEndWhenTheDriverHasLostTheExecutor() throws Exception {
        answers.add(brokenServer());

        RecordingListener listener = fetch(null);

        for (String block : BLOCKS) {
            assertThat(listener.nextFailure(block)).hasMessage("executor 3 is gone");
        }
    }

    @Test
    void anExecutorThatHasLeftIsNotDialledAgain() throws Exception {
        ServerAddress left;
        try (BlockServer leaving = fixture.newServer(fixture.diskExecutor, Duration.ofMinutes(1))) {
            left = leaving.address();
            answers.add(left);
            fixture.expect(fetch(null), BLOCKS);
        }
        // This goes past the cache of addresses. Once it has failed, the client has seen the connection end.
        fixture.fetch(fixture.client, left, BLOCKS).nextFailure(BLOCKS.getFirst());
        long failures = fixture.metrics.failedFetches.getCount();

        assertThat(fetch(null).nextFailure(BLOCKS.getFirst())).hasMessage("executor 3 is gone");
        assertThat(fixture.metrics.failedFetches.getCount()).isEqualTo(failures);
    }

    @Test
    void aHostNameThatDoesNotResolveYetIsRetried() throws Exception {
        ServerAddress unresolved = new ServerAddress(InetSocketAddress.createUnresolved("localhost", 1), 0);
        answers.addAll(List.of(unresolved, fixture.server.address()));

        fixture.expect(fetch(null), BLOCKS);
    }

    @Test
    void aFailedAuthenticationIsNotRetried() throws Exception {
        Config secured = Config.defaults().with("SECRET", "a-secret-that-the-client-lacks");
        try (ShuffleFixture stranger = new ShuffleFixture(folder, secured, ShuffleFixture.NO_READ_BUFFERS)) {
            answers.addAll(List.of(stranger.server.address(), fixture.server.address()));

            RecordingListener listener = fetch(null);

            for (String block : BLOCKS) {
                assertThat(listener.nextFailure(block))
                        .hasMessageContainingAll(
                                stranger.server.address().socket().toString(), "authentication failed");
            }
        }
    }

    @Test
    void largeFetchesGoToTheFilesOfTheTask() throws Exception {
        answers.add(fixture.server.address());
        List<DownloadFile> registered = new ArrayList<>();
        DownloadFileManager downloads = new DownloadFileManager() {
            @Override
            public DownloadFile createTempFile(TransportConf conf) {
                return new SimpleDownloadFile(
                        folder.resolve("download" + registered.size()).toFile(), conf);
            }

            @Override
            public boolean registerTempFileToClean(DownloadFile file) {
                return registered.add(file);
            }
        };

        fixture.expect(fetch(downloads), BLOCKS);

        assertThat(registered)
                .map(file -> Path.of(file.path()).toFile().length())
                .containsExactly(WindowReply.MAX_BYTES + 1000L, 20L);
    }

    private RecordingListener fetch(DownloadFileManager downloads) {
        RecordingListener listener = new RecordingListener();
        client.fetchBlocks("host", 1, "3", BLOCKS.toArray(String[]::new), listener, downloads);
        return listener;
    }

    /** Returns a server that rejects every client. */
    private ServerAddress brokenServer() {
        return new ServerAddress(
                rejecting.call(worker -> worker.listen(
                                new InetSocketAddress(ShuffleFixture.HOST, 0), ConnectionRequest::reject)
                        .address()),
                0);
    }
}
