package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
    @Test
    void printsItsVersion() {
        assertThat(Outcome.of("--version").lines()).singleElement().asString().matches("weft \\d+\\.\\d+\\.\\d+.*");
    }

    @Test
    void helpNamesTheCommandsAndTheirOptions() {
        assertThat(Outcome.of("--help").out()).contains("perftest", "check", "info", "secret", "run");
        assertThat(Outcome.of("perftest -h").out()).contains("--pair", "ucp_cswap", "--verify");
        assertThat(Outcome.of("info --help").out()).contains("--json");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    perftst                                 | perftest
                    perftest -l -t tag_latency              | -t takes one of tag_lat,
                    perftest -l                             | no test is named
                    perftest -l -t am_lat                   | UCT
                    perftest -l -t tag_bw -m cuda           | only host memory
                    perftest -l -t tag_bw -s 64k            | '64k' is not a whole number
                    perftest -l -t tag_bw -s 1,048,576      | write 1048576
                    perftest -l -t tag_bw -s 8:0            | from 1 to 65536 pieces
                    perftest -l -t tag_bw -n -1             | -n must be from 0
                    perftest -l -t tag_bw -T 0              | -T must be from 1
                    perftest -l -t tag_bw -R 101            | -R must be from 0 to 100
                    perftest -l -t tag_bw -s 8,99 -i 16     | give -i 99 or more
                    perftest -l -t tag_bw -c 8191           | processor 8191
                    perftest -l -t tag_bw -E spin           | poll, sleep
                    perftest -l -t tag_bw --buffers gpu     | region, native, heap
                    perftest -l -t ucp_add -s 16            | -s 4 or -s 8
                    perftest -l -t ucp_get -s 0             | at least 1
                    perftest -l -t ucp_put_bw -D iov        | leave out -D iov
                    perftest -l -t ucp_am_bw -H 9000        | -H must be from 0 to 8140
                    perftest -l -t tag_bw localhost         | give only one
                    perftest -p 70000                       | -p must be from 0 to 65535
                    perftest -l -b no-such-file             | there is no batch file no-such-file
                    perftest --ranks 2                      | --ranks needs -t with one of barrier,
                    perftest --ranks 2 -t tag_lat           | --ranks needs -t with one of barrier,
                    perftest --ranks 0 -t gather            | --ranks must be from 1 to 65536
                    perftest -t allreduce                   | give --ranks
                    perftest --ranks 2 -t reduce -s 6       | a multiple of 4
                    perftest --ranks 2 -t gather -s 8,8     | one size
                    perftest --ranks 2 -t gather -n -1      | -n must be from 0
                    perftest --ranks 2 -t gather -O 4       | -O does not apply
                    perftest --pair -t gather               | --pair does not apply
                    perftest --ranks 2 -t gather localhost  | takes no host
                    perftest --ranks 2 -t barrier -s 8      | leave out -s
                    run true                                | -n
                    run -n 2                                | PROGRAM
                    run -n 0 true                           | -n must be from 1 to 65536
                    run -n 2 --bogus true                   | --bogus
                    run -n 2 -c 8191 true                   | processor 8191
                    run -n 2 Missing.java                   | there is no file Missing.java
                    run -n 2 missing.jar                    | there is no file missing.jar
                    check --pair localhost                  | give only one
                    check --pair --measure -1               | --measure must be from 0
                    check --pair --timeout NaN              | --timeout must be from 0.1
                    secret no-such-folder/key               | its folder does not exist
                    info -u x                               | -u takes letters
                    info -P far                             | self, intra or inter
                    """)
    void aMistakeGetsItsReason(String commandLine, String reason) {
        Outcome outcome = Outcome.of(commandLine);
        assertThat(outcome.complaint()).contains(reason);
        assertThat(outcome.out()).isEmpty();
    }
}
