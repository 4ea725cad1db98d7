package dev.weft.bench.peer;

import dev.weft.cli.Pinning;
import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Weft's collective operations, in a group of two. The client is rank 0. */
public final class CollectiveLibrary extends Library {
    @Override
    Client newClient(Traffic traffic, int processor) {
        return new Leader(traffic, processor);
    }

    @Override
    Server newServer(Traffic traffic, int processor) {
        return new Follower(traffic, processor);
    }

    /** Joins on a thread of its own, since the exchange of addresses spans two commands. */
    private abstract static class Rank implements Peer {
        final ExecutorService thread = Executors.newSingleThreadExecutor();
        final CompletableFuture<CollectiveRounds> rounds;
        private final CompletableFuture<byte[]> ownAddress = new CompletableFuture<>();
        private final CompletableFuture<byte[]> otherAddress = new CompletableFuture<>();
        private final int processor;

        Rank(int rank, Traffic traffic, int processor) {
            this.processor = processor;
            rounds = CompletableFuture.supplyAsync(() -> new CollectiveRounds(join(rank), traffic), thread);
            var _ = rounds.whenComplete((_, failure) -> {
                if (failure != null) {
                    Commands.fail(failure);
                }
            });
        }

        private Group join(int rank) {
            Bootstrap.Allgather exchange = own -> {
                ownAddress.complete(own);
                return List.of(own, otherAddress.join());
            };
            Group group = Group.join(Bootstrap.by(exchange, rank, CollectiveRounds.RANKS));
            // A group that cannot map its memory uses messages, and the case would measure something else.
            if (group.sharesMemory() == "tcp".equals(System.getenv("UCX_TLS"))) {
                throw new IllegalStateException("the group does not use the transport of its case");
            }
            return group;
        }

        @Override
        public String address() {
            return HexFormat.of().formatHex(ownAddress.join());
        }

        @Override
        public void connect(String peerAddress) throws InterruptedException, ExecutionException {
            otherAddress.complete(HexFormat.of().parseHex(peerAddress));
            rounds.get();
        }

        /** Comes after joining, since the threads that the library starts would inherit the affinity. */
        final void pin() {
            Pinning.pin(List.of(processor));
        }
    }

    private static final class Leader extends Rank implements Client {
        private final int batch;

        Leader(Traffic traffic, int processor) {
            super(0, traffic, processor);
            batch = traffic.batch();
        }

        @Override
        public void connect(String peerAddress) throws InterruptedException, ExecutionException {
            super.connect(peerAddress);
            pin();
        }

        @Override
        public long run(long deadlineNanos) {
            CollectiveRounds joined = rounds.join();
            long count = 0;
            do {
                runBatch(joined);
                count += batch;
            } while (System.nanoTime() - deadlineNanos < 0);
            return count * joined.operationsInRound();
        }

        /** A method of its own, so that it gets an ordinary compilation and not an on-stack replacement. */
        private void runBatch(CollectiveRounds joined) {
            for (int count = 0; count < batch; count++) {
                joined.run(false);
            }
        }

        @Override
        public void endTurn() {
            rounds.join().run(true);
        }
    }

    private static final class Follower extends Rank implements Server {
        Follower(Traffic traffic, int processor) {
            super(1, traffic, processor);
            thread.execute(this::pin);
        }

        @Override
        public void resume() {
            CollectiveRounds joined = rounds.join();
            thread.execute(() -> {
                boolean wasLast;
                do {
                    wasLast = joined.run(false);
                } while (!wasLast);
            });
        }

        @Override
        public void pause() throws InterruptedException, ExecutionException {
            thread.submit(() -> {}).get();
        }
    }
}
