package dev.weft.spark;

import static dev.weft.spark.Rig.name;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConnectionRequest;
import dev.weft.WorkerThread;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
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

    /** What the driver answers, one question after another; then, that the executor is gone. */
    private final Queue<ServerAddress> answers = new ConcurrentLinkedQueue<>();

    @TempDir
    Path folder;

    private Rig rig;
    private WorkerThread rejecting;
    private WeftBlockStoreClient client;

    @BeforeEach
    void start() throws IOException {
        rig = new Rig(folder, "all");
        rejecting = WorkerThread.start(rig.context.newWorker());
        rig.write(1, WindowReply.MAX_BYTES + 1000, 20);
        client = new WeftBlockStoreClient(
                rig.client, (_, _) -> Optional.ofNullable(answers.poll()), CONF, rig.disk, rig.metrics);
    }

    @AfterEach
    void stop() {
        rejecting.close();
        rig.close();
    }

    @Test
    void theDriverIsAskedOnce() throws Exception {
        answers.add(rig.server.address());

        rig.expect(fetch(null), BLOCKS);
        rig.expect(fetch(null), BLOCKS);
    }

    @Test
    void aBrokenConnectionIsRetried() throws Exception {
        answers.addAll(List.of(brokenServer(), rig.server.address()));

        rig.expect(fetch(null), BLOCKS);

        assertThat(rig.metrics.failedFetches.getCount()).isOne();
    }

    @Test
    void retriesEndWhenTheDriverHasLostTheExecutor() throws Exception {
        answers.add(brokenServer());

        Outcomes outcomes = fetch(null);

        for (String block : BLOCKS) {
            assertThat(outcomes.nextFailure(block)).hasMessage("executor 3 is gone");
        }
    }

    @Test
    void largeFetchesGoToTheFilesOfTheTask() throws Exception {
        answers.add(rig.server.address());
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

        rig.expect(fetch(downloads), BLOCKS);

        assertThat(registered)
                .map(file -> Path.of(file.path()).toFile().length())
                .containsExactly(WindowReply.MAX_BYTES + 1000L, 20L);
    }

    private Outcomes fetch(DownloadFileManager downloads) {
        Outcomes outcomes = new Outcomes();
        client.fetchBlocks("host", 1, "3", BLOCKS.toArray(String[]::new), outcomes, downloads);
        return outcomes;
    }

    /** Returns a server that turns every client away. */
    private ServerAddress brokenServer() {
        return new ServerAddress(
                rejecting.call(worker -> worker.listen(new InetSocketAddress(Rig.HOST, 0), ConnectionRequest::reject)
                        .address()),
                0);
    }
}
