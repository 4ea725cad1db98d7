package dev.weft.bench.peer;

import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Weft's core API. Both ends connect to the other's worker address, as perftest's do. */
final class WeftConnector implements Connector {
    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private final Traffic traffic;
    private @Nullable Crowd crowd;

    WeftConnector(Traffic traffic) {
        this.traffic = traffic;
    }

    @Override
    public String address() {
        return HexFormat.of().formatHex(worker.address().toBytes());
    }

    @Override
    public Messenger connect(String peerAddress) {
        WorkerAddress peer = WorkerAddress.of(HexFormat.of().parseHex(peerAddress));
        return new WeftMessenger(context, worker, worker.connect(peer), traffic);
    }

    @Override
    public void progress() {
        worker.progress();
    }

    @Override
    public Crowd crowd() {
        if (crowd == null) {
            crowd = new WeftCrowd(worker);
        }
        return crowd;
    }
}
