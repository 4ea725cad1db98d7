package dev.weft.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The failures that need a device, in the transport's own words. */
class RemediesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    connect      | unreachable: this process may lock 65536 bytes, which ulimit -l raises | LimitMEMLOCK
                    connect      | unreachable: the ends use different versions of RoCE                   | gid_attrs
                    connect      | unreachable: the ends share no partition                               | pkeys
                    connect back | unreachable: mlx5_0:1 does not reach the peer's device                 | UDP port 4791
                    connect      | unreachable: 10.0.0.2 port 7000: it did not answer                     | UCX_TCP_PORT_RANGE
                    eager tagged | peer timed out: the peer's device did not answer                       | the same MTU
                    bandwidth    | timed out: the step did not finish in 15 s                             | UCX_IB_TRAFFIC_CLASS
                    put          | region closed: the peer's device refused an access                     | report this as a bug
                    """)
    void aFailedTrialGetsItsRemedy(String step, String cause, String remedy) {
        assertThat(Remedies.forTrial("rc_verbs", step, cause)).contains(remedy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    its link is not active                      | subnet manager
                    libibverbs does not list it                 | rdma-core
                    it has no address in this network namespace | an IP address
                    it has no address at UCX_IB_GID_INDEX=9     | gid_attrs
                    """)
    void anUnusablePortGetsItsRemedy(String problem, String remedy) {
        assertThat(Remedies.forRdmaPort(problem)).contains(remedy);
    }
}
