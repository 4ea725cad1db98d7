package dev.weft.bench.traffic;

import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.bench.model.Workload;
import dev.weft.bench.pipe.Pinning;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The healthy client on the core API. It runs on its caller's thread. */
final class CoreClient implements Client {
    private final Context context = Context.open();
    private final Worker worker = context.newWorker();
    private @Nullable Messenger messenger;
    private boolean isPingPong;
    private int batch;

    CoreClient(int processor) throws IOException, InterruptedException {
        Pinning.pinThisThread(processor);
    }

    @Override
    public void connect(InetSocketAddress server, Workload workload) {
        if (messenger != null) {
            messenger.close();
        }
        messenger = new Messenger(context, worker, worker.connect(server), workload);
        isPingPong = workload.isPingPong();
        batch = Client.batchOf(workload);
    }

    @Override
    public long run(long deadlineNanos) {
        Messenger connected = Objects.requireNonNull(messenger);
        long sent = 1;
        do {
            sendBatch(connected);
            sent += batch;
        } while (System.nanoTime() - deadlineNanos < 0);
        ask(connected);
        return isPingPong ? 2 * sent : sent;
    }

    /** It is a method so that it is compiled as one, and not only in the middle of a loop. */
    private void sendBatch(Messenger connected) {
        for (int count = 0; count < batch; count++) {
            if (isPingPong) {
                ask(connected);
            } else {
                connected.send(false);
            }
        }
    }

    private static void ask(Messenger connected) {
        connected.send(true);
        boolean answered;
        do {
            answered = connected.poll();
        } while (!answered);
    }
}
