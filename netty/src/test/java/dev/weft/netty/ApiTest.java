package dev.weft.netty;

import dev.weft.testing.ApiListing;
import org.junit.jupiter.api.Test;

class ApiTest {
    @Test
    void theSignaturesAreThoseOfTheListing() throws Exception {
        new ApiListing("netty", "dev.weft.netty").assertUnchanged();
    }
}
