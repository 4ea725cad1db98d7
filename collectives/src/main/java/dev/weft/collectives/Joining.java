package dev.weft.collectives;

import dev.weft.Context;
import dev.weft.Worker;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/** Makes a rank, and its first group. */
final class Joining {
    private Joining() {}

    static Communicator join(Context context, boolean ownsContext, Bootstrap bootstrap, Tuning tuning, long host) {
        Worker worker = context.newWorker();
        LocalRank local;
        try {
            Card own = new Card(bootstrap.rank, bootstrap.size, host, worker.address());
            List<Card> cards = Card.order(
                    bootstrap.address != null
                            ? Meeting.exchange(context, bootstrap, bootstrap.address, own)
                            : Objects.requireNonNull(bootstrap.allgather).allgather(own.toBytes()).stream()
                                    .map(Card::parse)
                                    .toList(),
                    bootstrap.size);
            if (!cards.get(own.rank()).equals(own)) {
                throw GroupException.ofJoin("two processes have rank " + own.rank(), null);
            }
            local = new LocalRank(context, ownsContext, worker, cards, bootstrap.rank, tuning);
        } catch (RuntimeException failure) {
            worker.close();
            throw failure;
        }
        try {
            Communicator group = local.groups.formFirst();
            if (!group.formed) {
                throw group.exception();
            }
            return group;
        } catch (RuntimeException failure) {
            local.abort();
            throw failure;
        } finally {
            local.exit();
        }
    }

    /** Returns a number that only processes have which can reach each other's shared memory: those of one kernel and network namespace. */
    static long hostOf(Context context) {
        UUID id = UUID.randomUUID();
        if (context.devices().stream()
                .anyMatch(device ->
                        device.transport().equals("mailbox") && device.problem().isEmpty())) {
            try {
                String place = Files.readString(Path.of("/proc/sys/kernel/random/boot_id"))
                        + Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net"));
                id = UUID.nameUUIDFromBytes(place.getBytes(StandardCharsets.UTF_8));
            } catch (IOException unknown) {
                // The rank then counts as a host of its own, and uses messages.
            }
        }
        return id.getMostSignificantBits() ^ id.getLeastSignificantBits();
    }
}
