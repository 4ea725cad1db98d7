package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ChildJvm;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("extended")
class BoringSslKeyLimitTest {
    @Test
    void aStreamFromBoringSslOutlastsTheKeyLimitOfTheJdk() {
        try (ChildJvm child = ChildJvm.of(BoringSslTest.PastTheKeyLimit.class)
                .option("-Xmx512m")
                .start()) {
            assertThat(child.awaitExit()).as(child::output).isZero();
        }
    }
}
