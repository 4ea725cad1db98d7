package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.mailbox.MailboxTransport;
import java.util.List;

/** Shared memory between the processes of one host. */
final class MailboxProvider implements Provider {
    private final Settings settings;

    MailboxProvider(Settings settings) {
        this.settings = settings;
    }

    @Override
    public String name() {
        return MailboxTransport.NAME;
    }

    @Override
    public List<Device> discover() {
        return List.of(MailboxTransport.probe(settings));
    }

    @Override
    public Transport open(Environment environment) {
        return new MailboxTransport(settings, environment.epoll(), environment.host());
    }
}
