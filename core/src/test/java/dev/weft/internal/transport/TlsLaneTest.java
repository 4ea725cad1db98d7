package dev.weft.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.internal.config.Settings;
import dev.weft.internal.security.Claimant;
import dev.weft.internal.security.Security;
import org.junit.jupiter.api.Test;

class TlsLaneTest extends TcpLaneTest {
    private final Security security = Security.of(Settings.of(Config.defaults().with("WEFT_SECRET", Claimant.SECRET)));

    @Override
    TransportDriver newDriver() {
        return new TransportDriver(newFactory(), transportName(), security);
    }

    @Test
    void saysThatItIsEncrypted() {
        assertThat(near.lane.isEncrypted() && far.lane.isEncrypted()).isTrue();
        assertThat(near.lane.credentials().token())
                .isEqualTo(far.lane.credentials().token());
    }
}
