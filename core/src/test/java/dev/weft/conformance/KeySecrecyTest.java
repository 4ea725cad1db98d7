package dev.weft.conformance;

import static dev.weft.testing.Payloads.word;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Region;
import dev.weft.RemoteRegion;
import dev.weft.Request;
import dev.weft.Status;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A peer reaches only the regions whose keys it was given. */
class KeySecrecyTest extends ConnectedRig {
    /** A key that holds nothing, as native UCX's does over TCP. */
    private static final byte[] EMPTY_KEY = new byte[9];

    @Conformance(only = Setup.MEMORY, by = Setup.Way.LISTENER)
    void oneAddressDoesNotPredictTheNext() {
        long[] addresses =
                LongStream.range(0, 1000).map(_ -> servedRegion(8).address()).toArray();
        // Each of these bits is as likely set as not. The bounds are ten standard deviations away.
        for (int bit = 16; bit < 60; bit++) {
            long selected = 1L << bit;
            long flips = IntStream.range(1, addresses.length)
                    .filter(index -> ((addresses[index] ^ addresses[index - 1]) & selected) != 0)
                    .count();
            assertThat(flips).as("bit %d", bit).isBetween(340L, 660L);
        }
    }

    @Conformance(apart = true)
    void aPeerThatKeepsGuessingLosesItsConnectionAndNoOtherDoes() {
        long known = servedRegion(8).address();
        Pair other = connect(sender, receiver);
        int guesses = 0;
        while (out.status().isOk()) {
            Request get =
                    out.remoteRegion(EMPTY_KEY, known ^ ++guesses * 65_536L, 8).get(word(0), 0);
            until(get::isDone);
            assertThat(get.status()).isIn(Status.REGION_CLOSED, Status.CONNECTION_RESET);
            assertThat(guesses).isLessThan(300);
        }
        assertThat(back.status()).isEqualTo(Status.ACCESS_DENIED);
        assertCarries(other.client(), receiver);
    }

    @Conformance
    void lateAccessesToClosedRegionsDoNotCountAsGuesses() {
        for (int round = 0; round < 300; round++) {
            Region region = servedRegion(8);
            RemoteRegion remote = reach(region);
            region.close();
            expect(remote.get(word(0), 0), Status.REGION_CLOSED);
        }
        assertCarries(out, receiver);
    }
}
