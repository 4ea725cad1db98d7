package dev.weft.simulation;

import dev.weft.Status;
import dev.weft.TaggedMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which tagged messages were sent to one worker and which receive took each, with the rules of matching. */
final class TagModel {
    private record Key(long tag, long length) {}

    private static final class Message {
        Operation send;
        long tag;
        Match taker;

        boolean isReceived() {
            return taker != null && taker.receive != null && taker.receive.hasPlacedData();
        }
    }

    /** A receive, or a claim that becomes one. */
    static final class Match {
        TaggedMessage claimed;
        Operation receive;

        /** Whether its message was still on offer when all was quiet after its sender had gone. */
        boolean outlivedSender;

        final long tag;
        final long mask;
        private final int number;

        private Match(int number, long tag, long mask) {
            this.number = number;
            this.tag = tag;
            this.mask = mask;
        }

        boolean couldTake(long sentTag) {
            return ((sentTag ^ tag) & mask) == 0;
        }
    }

    /** In the order of posting. */
    final List<Match> matches = new ArrayList<>();

    private final Scenario scenario;
    private final List<Message> messages = new ArrayList<>();
    private final List<Message> withdrawn = new ArrayList<>();
    private final Map<Key, Message> byKey = new HashMap<>();

    TagModel(Scenario scenario) {
        this.scenario = scenario;
    }

    /** Returns the send of a message, or null. Tag and length together name it. */
    Operation find(long tag, long length) {
        Message message = byKey.get(new Key(tag, length));
        return message == null ? null : message.send;
    }

    void addSend(Operation send, long tag) {
        Message message = new Message();
        message.send = send;
        message.tag = tag;
        messages.add(message);
        send.whenDone(() -> {
            if (send.isWithdrawn()) {
                withdrawn.add(message);
            }
        });
        byKey.put(new Key(tag, send.buffer.byteSize()), message);
    }

    Match addMatch(long tag, long mask) {
        matches.add(new Match(matches.size(), tag, mask));
        return matches.getLast();
    }

    /** Notes which message a receive or a claim got. */
    void take(Match match, long tag, long length) {
        Message message = byKey.get(new Key(tag, length));
        Object subject = match.receive != null ? match.receive : "a claim";
        scenario.check(message != null, subject, "got a message that was never sent");
        scenario.check(match.couldTake(tag), subject, "does not match its tag");
        scenario.check(message.taker == null || message.taker == match, subject, "got a message that another got too");
        message.taker = match;
    }

    /** Tells whether any receive or claim so far could have matched a tag. */
    boolean couldHaveMatched(long tag) {
        return matches.stream().anyMatch(match -> match.couldTake(tag));
    }

    /** Checks that a probe or a claim was right to find nothing. The workers are at rest. */
    void checkNothingMatches(long tag, long mask) {
        Match probe = new Match(matches.size(), tag, mask);
        for (Message message : messages) {
            scenario.check(!isDue(message, probe), message.send, "is never found by a probe or a claim");
        }
    }

    /** Checks that each waiting receive is right to wait. The workers are at rest. */
    void checkProgress() {
        for (Match match : matches) {
            if (match.receive != null && !match.receive.isDone() && !mayWaitForStalledSender(match)) {
                for (Message message : messages) {
                    if (isDue(message, match)) {
                        scenario.check(false, match.receive, "waits although it matches " + message.send);
                    }
                }
            }
        }
    }

    /** Checks the outcome, once every operation has ended. */
    void verify(SimulatedProcess receiver) {
        List<Match> failed = new ArrayList<>();
        for (Match match : matches) {
            Operation receive = match.receive;
            if (receive != null && !receive.hasPlacedData()) {
                scenario.check(!match.outlivedSender, receive, "was spent on a message that could never arrive");
                boolean excused = receiver.dead || receive.isWithdrawn() || receive.hasFailedForItsBuffer();
                scenario.check(excused || matchesUnreceived(match), receive, "failed without a cause");
                boolean gaveUp = !excused
                        && receive.status.equals(Status.CANCELLED)
                        && match.claimed == null
                        && receiver.sides.stream().noneMatch(Side::isCutOff);
                scenario.check(!gaveUp || mayHaveBeenOvertaken(match), receive, "did not wait for another message");
                if (receive.hasFailedForItsBuffer()) {
                    failed.add(match);
                }
            }
        }
        int lost = 0;
        for (int index = 0; index < messages.size(); index++) {
            Message message = messages.get(index);
            Operation send = message.send;
            if (message.isReceived()) {
                scenario.check(
                        !send.isWithdrawn() || message.taker.receive.hasDiscarded(),
                        message.taker.receive,
                        "got a message that was cancelled");
                message.taker.receive.checkReceived(send.contents(), longestWithdrawn(message.taker));
                checkOrder(index);
            } else if (send.side.mustDeliver(send)) {
                // A receive whose region closes may have used up one message.
                boolean spent =
                        ++lost <= failed.size() && failed.stream().anyMatch(match -> match.couldTake(message.tag));
                scenario.check(spent, send, "was lost");
            }
        }
    }

    /**
     * No message may be matched while an earlier one of its sender, which that receive matches too, is still to be had.
     */
    private void checkOrder(int index) {
        Message message = messages.get(index);
        for (Message earlier : messages.subList(0, index)) {
            if (earlier.send.side == message.send.side
                    && earlier.isReceived()
                    && earlier.taker.number > message.taker.number
                    && message.taker.couldTake(earlier.tag)) {
                scenario.check(false, message.taker.receive, "got " + message.send + " instead of " + earlier.send);
            }
        }
    }

    /** Tells whether a message must go to this match, unless that has taken another. */
    private boolean isDue(Message message, Match match) {
        if (!match.couldTake(message.tag) || message.send.isWithdrawn()) {
            return false;
        }
        if (message.taker != null) {
            return message.taker.number > match.number;
        }
        Side sender = message.send.side;
        return !scenario.hasLostBuffer && !sender.process.stalled && sender.mustDeliver(message.send);
    }

    /** A stalled sender can hold up a receive only with a message that it has announced, or begun. */
    private boolean mayWaitForStalledSender(Match match) {
        for (Message message : messages) {
            Side sender = message.send.side;
            if (sender.process.stalled
                    && (message.taker == null || message.taker == match)
                    && match.couldTake(message.tag)
                    && (sender.stalledMidway || sender.count("sentRendezvous") > 0)) {
                return true;
            }
        }
        return false;
    }

    /** Tells whether a second message that it matches may have gone to another receive, while it had the first. */
    private boolean mayHaveBeenOvertaken(Match match) {
        return messages.stream().filter(message -> match.couldTake(message.tag)).count() > 1;
    }

    private long longestWithdrawn(Match match) {
        long longest = 0;
        for (Message message : withdrawn) {
            longest = Math.max(longest, match.couldTake(message.tag) ? message.send.buffer.byteSize() : 0);
        }
        return longest;
    }

    private boolean matchesUnreceived(Match match) {
        return messages.stream().anyMatch(message -> !message.isReceived() && match.couldTake(message.tag));
    }
}
