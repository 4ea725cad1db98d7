package dev.weft.internal.protocol.tag;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.internal.request.DefaultRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The indexes of messages and receives, against plain lists, with more masks than get an index or a table. */
class MatchingStructuresTest {
    private static final class Message extends TagQueue.Entry {
        Message(long tag) {
            this.tag = tag;
        }
    }

    @Test
    void aQueueFindsTheEarliestMatchWhateverItHasIndexed() {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            long[] masks = masks(random, seed);
            TagQueue<Message> queue = new TagQueue<>(random.nextLong());
            List<Message> model = new ArrayList<>();
            for (int step = 0; step < 20_000; step++) {
                if (random.nextInt(100) < (step / 4000 % 2 == 0 ? 55 : 10)) {
                    model.add(new Message(random.nextInt(1 << 12)));
                    queue.add(model.getLast());
                    continue;
                }
                long tag = random.nextInt(1 << 12);
                long mask = masks[random.nextInt(masks.length)];
                Message expected = model.stream()
                        .filter(message -> ((message.tag ^ tag) & mask) == 0)
                        .findFirst()
                        .orElse(null);
                assertThat(queue.find(tag, mask)).isSameAs(expected);
                if (expected != null) {
                    model.remove(expected);
                    queue.remove(expected);
                }
            }
            assertThat(queue.count()).isEqualTo(model.size());
        }
    }

    @Test
    void theEarliestReceiveWinsAlsoAfterOneWasPostedAgain() {
        try (Context context = Context.open(Config.defaults().with("UCX_TLS", "self"))) {
            Worker worker = context.newWorker();
            for (int seed = 0; seed < 20; seed++) {
                checkReceives(worker, seed);
            }
        }
    }

    private static void checkReceives(Worker worker, int seed) {
        Random random = new Random(seed);
        long[] masks = masks(random, seed);
        PostedReceives posted = new PostedReceives(random.nextLong());
        TreeMap<Long, TagReceive> model = new TreeMap<>();
        List<TagReceive> taken = new ArrayList<>();
        for (int step = 0; step < 10_000; step++) {
            int choice = random.nextInt(100);
            long tag = random.nextInt(1 << (seed % 4 == 0 ? 2 : 12));
            if (choice < (step / 2000 % 2 == 0 ? 55 : 10)) {
                TagReceive receive = new TagReceive((DefaultRequest) worker.newRequest(), null, null);
                receive.tag = tag;
                receive.mask = masks[random.nextInt(masks.length)];
                posted.number(receive);
                posted.post(receive);
                posted.addToOrder(receive);
                model.put(receive.sequence, receive);
            } else if (choice > 97 && !taken.isEmpty()) {
                TagReceive receive = taken.remove(random.nextInt(taken.size()));
                receive.tag = tag;
                posted.repost(receive);
                model.put(receive.sequence, receive);
            } else if (choice > 85) {
                long from = random.nextLong(posted.nextSequence() + 1);
                Map.Entry<Long, TagReceive> next = model.ceilingEntry(from);
                assertThat(posted.firstFrom(from)).isSameAs(next == null ? null : next.getValue());
                if (next != null) {
                    posted.withdraw(model.remove(next.getKey()));
                }
            } else {
                TagReceive expected = model.values().stream()
                        .filter(receive -> ((receive.tag ^ tag) & receive.mask) == 0)
                        .findFirst()
                        .orElse(null);
                assertThat(posted.take(null, tag)).isSameAs(expected);
                if (expected != null) {
                    taken.add(model.remove(expected.sequence));
                }
            }
        }
        assertThat(posted.count()).isEqualTo(model.size());
    }

    /** Returns from 3 to 60 masks, which for every other seed have bits in common. */
    private static long[] masks(Random random, int seed) {
        long common = seed % 2 == 0 ? 0x3C : 0;
        long[] masks = random.longs(3 + 3L * seed)
                .map(bits -> bits | random.nextLong() | common)
                .toArray();
        masks[0] = Worker.MASK_EXACT;
        return masks;
    }
}
