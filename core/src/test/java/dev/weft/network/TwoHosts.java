package dev.weft.network;

import dev.weft.testing.ChildJvm;
import dev.weft.testing.Namespace;
import java.util.ArrayList;
import java.util.List;

/** Two network namespaces, and the peers that a test starts in them. */
final class TwoHosts implements AutoCloseable {
    static final String OVER_TCP = "ok [tcp]";

    final Namespace left = Namespace.create();
    final Namespace right = left.sibling();
    private final List<ChildJvm> peers = new ArrayList<>();

    /** @param settings names and values, in turn */
    ChildJvm start(Namespace host, String... settings) {
        ChildJvm.Launch launch = ChildJvm.of(ScriptedPeer.class).in(host);
        for (int index = 0; index < settings.length; index += 2) {
            launch.setting(settings[index], settings[index + 1]);
        }
        return start(launch);
    }

    ChildJvm start(ChildJvm.Launch launch) {
        peers.add(launch.start());
        return peers.getLast();
    }

    static String listen(ChildJvm server, String host) {
        server.tell("listen " + host);
        return server.expect("listening");
    }

    /** Returns the outcome of a first message, and the lanes that it took. */
    static String connect(ChildJvm client, String host, String port) {
        return ask(client, "connect " + host + " " + port);
    }

    /** As {@link #connect}, by the server's worker address. */
    static String connect(ChildJvm client, ChildJvm server) {
        server.tell("address");
        return ask(client, "connect-address " + server.expect("address"));
    }

    static String ask(ChildJvm peer, String command) {
        peer.tell(command);
        return peer.expect("answer");
    }

    @Override
    public void close() {
        peers.forEach(ChildJvm::close);
        right.close();
        left.close();
    }
}
