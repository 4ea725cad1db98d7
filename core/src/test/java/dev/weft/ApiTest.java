package dev.weft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ApiListing;
import java.lang.reflect.Modifier;
import org.junit.jupiter.api.Test;

/** Keeps the exported API equal to its listing, and in forms that can grow. */
class ApiTest {
    private final ApiListing api = new ApiListing("core", "dev.weft");

    @Test
    void theSignaturesAreThoseOfTheListing() throws Exception {
        api.assertUnchanged();
    }

    @Test
    void everyTypeCanGainMembersAndCases() throws Exception {
        assertThat(api.types())
                .contains(Worker.class, Config.Entry.class)
                // Users implement this one, so it can gain only default methods.
                .filteredOn(type -> type != TlsOptions.EngineSource.class)
                .allMatch(type -> type.isSealed() || Modifier.isFinal(type.getModifiers()), "is sealed or final")
                .noneMatch(type -> type.isEnum() || type.isRecord());
    }

    @Test
    void noSignatureNamesAnInternalType() throws Exception {
        assertThat(api.signatures()).noneMatch(signature -> signature.contains("internal."));
    }
}
