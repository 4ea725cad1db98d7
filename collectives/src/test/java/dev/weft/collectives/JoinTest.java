package dev.weft.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Config;
import dev.weft.Context;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
    private static final String SECRET = "5f1c9a7e3b8d4026a1e7c93f50b2d864";

    static InetSocketAddress freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return new InetSocketAddress(InetAddress.getLoopbackAddress(), socket.getLocalPort());
        }
    }

    private static int countRanks(Config settings, Bootstrap bootstrap) {
        try (Context context = Context.open(settings);
                Group group = Group.join(context, bootstrap)) {
            int[] count = {1};
            group.allreduce(count, Reduction.SUM);
            return count[0];
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ranksMeetAtAnAddress(boolean secured) throws IOException {
        InetSocketAddress address = freeAddress();
        Config settings = secured ? Ranks.SETTINGS.with("WEFT_SECRET", SECRET) : Ranks.SETTINGS;
        Ranks.inParallel(
                4,
                index -> assertThat(countRanks(settings, Bootstrap.at(address, 3 - index, 4)))
                        .isEqualTo(4));
    }

    @ParameterizedTest
    @CsvSource({
        "0 1 3, 5 5 5, 'ranks 2, 4 are missing'",
        "1 2, 3 3, rank 0 is missing",
        "0 1 1, 4 4 4, two processes have rank 1",
        "0 0 2, 4 4 4, two processes have rank 0",
        "0 1, 2 3, rank 1 expects 3 ranks"
    })
    void everyRankIsToldWhatIsWrong(String ranks, String sizes, String text) throws IOException {
        InetSocketAddress address = freeAddress();
        Ranks.inParallel(ranks.split(" ", -1).length, index -> {
            Bootstrap bootstrap = Bootstrap.at(
                    address,
                    Integer.parseInt(ranks.split(" ", -1)[index]),
                    Integer.parseInt(sizes.split(" ", -1)[index]));
            assertThatThrownBy(() -> countRanks(
                            Ranks.SETTINGS,
                            bootstrap.withTimeout(Duration.ofSeconds(text.startsWith("rank 0") ? 1 : 3))))
                    .isInstanceOf(GroupException.class)
                    .hasMessageContaining(text);
        });
    }

    @Test
    void aStrangerAndAnotherJobAreTurnedAwayAndTheRealRankJoins() throws IOException {
        InetSocketAddress address = freeAddress();
        Config secured = Ranks.SETTINGS.with("WEFT_SECRET", SECRET);
        Ranks.inParallel(2, rank -> {
            if (rank == 1) {
                assertThatThrownBy(() -> countRanks(Ranks.SETTINGS, Bootstrap.at(address, 1, 2)))
                        .hasMessageContainingAll("did not admit", "authentication failed");
                assertThatThrownBy(() -> countRanks(secured, Bootstrap.at(address, 1, 2, "other")))
                        .hasMessageContaining("another job");
            }
            assertThat(countRanks(secured, Bootstrap.at(address, rank, 2))).isEqualTo(2);
        });
    }

    @Test
    void aCallersAllgatherIsChecked() {
        assertThatThrownBy(() -> countRanks(Ranks.SETTINGS, Bootstrap.by(List::of, 0, 2)))
                .hasMessageEndingWith("rank 1 is missing");
        assertThatThrownBy(() -> countRanks(Ranks.SETTINGS, Bootstrap.by(own -> List.of(own, own), 0, 2)))
                .hasMessageEndingWith("two processes have rank 0");
        assertThatThrownBy(() -> countRanks(Ranks.SETTINGS, Bootstrap.by(_ -> List.of(new byte[9]), 0, 1)))
                .hasMessageContaining("9 bytes are not");
    }

    @Test
    void aRankThatDiesAfterTheExchangeIsNamed() {
        try (Context gone = Context.open(Ranks.SETTINGS)) {
            var worker = gone.newWorker();
            byte[] card = new Card(1, 2, 7, worker.address()).toBytes();
            worker.close();
            assertThatThrownBy(() -> countRanks(Ranks.SETTINGS, Bootstrap.by(own -> List.of(card, own), 0, 2)))
                    .hasMessageStartingWith("rank 1 has failed");
        }
    }

    private static Bootstrap read(String variables) {
        return Bootstrap.fromEnvironment(Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", -1))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    /** Hosts are given as numbers, so that no name is looked up. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WEFTRUN_RANK=1 WEFTRUN_SIZE=3 WEFTRUN_ADDRESS=[::1]:77 RANK=0 WORLD_SIZE=2                   | 0:0:0:0:0:0:0:1 | 77
            RANK=1 WORLD_SIZE=3 MASTER_ADDR=127.0.0.9 MASTER_PORT=29500 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2 | 127.0.0.9 | 30500
            OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_LOCAL_SIZE=3 PMIX_NAMESPACE=a  | 127.0.0.1 | 20097
            OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3 WEFTRUN_ADDRESS=127.0.0.9 PMIX_NAMESPACE=b     | 127.0.0.9 | 20098
            PMI_RANK=1 PMI_SIZE=3 MPI_LOCALNRANKS=3 SLURM_JOB_ID=c | 127.0.0.1 | 20099
            SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3 SLURM_JOB_ID=7 SLURM_STEP_NODELIST=127.0.[3,5].[4-9],b | 127.0.3.4 | 20055
            """)
    void launchersAreRecognised(String variables, String host, int port) {
        Bootstrap bootstrap = read(variables);
        assertThat(List.of(
                        bootstrap.rank(),
                        bootstrap.size(),
                        bootstrap.address.getAddress().getHostAddress(),
                        bootstrap.address.getPort()))
                .isEqualTo(List.of(1, 3, host, port));
    }

    @Test
    void aProcessThatNoLauncherHasStartedIsAlone() throws IOException {
        assertThat(countRanks(Ranks.SETTINGS, Bootstrap.at(freeAddress(), 0, 1).withTimeout(Duration.ofDays(1))))
                .isOne();
        assertThat(countRanks(Ranks.SETTINGS, read("SLURM_PROCID=0 SLURM_NTASKS=8")))
                .isOne();
    }

    @ParameterizedTest
    @CsvSource({
        "RANK=x WORLD_SIZE=2, RANK is not a number",
        "WORLD_SIZE=2, only one of",
        "PMI_RANK=1 PMI_SIZE=3 MPI_LOCALNRANKS=3, gives the job no name",
        "RANK=2 WORLD_SIZE=2 WEFTRUN_ADDRESS=127.0.0.1:9, no rank 2 of 2",
        "RANK=0 WORLD_SIZE=2 WEFTRUN_ADDRESS=a:b, not HOST:PORT",
        "OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=1, give every rank WEFTRUN_ADDRESS"
    })
    void aBadEnvironmentIsExplained(String variables, String text) {
        assertThatThrownBy(() -> read(variables))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(text);
    }
}
