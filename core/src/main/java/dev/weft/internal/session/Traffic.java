package dev.weft.internal.session;

import java.util.Map;

/** The counts behind {@code statistics()}. */
public final class Traffic {
    private long sentEager;
    private long sentFragmented;
    private long sentRendezvous;
    private long bytesSent;
    private long messagesReceived;
    private long bytesReceived;
    private long bytesFetched;
    private long laneStalls;
    private long creditStalls;

    public void countEager(boolean whole) {
        if (whole) {
            sentEager++;
        } else {
            sentFragmented++;
        }
    }

    /** Counts a message that went whole in one frame. */
    public void countShort(long length) {
        sentEager++;
        bytesSent += length;
    }

    public void countReceived(long length) {
        messagesReceived++;
        bytesReceived += length;
    }

    /** Counts the further messages of a frame that was counted as one. */
    public void countBatched(int count) {
        sentEager += count;
    }

    public void countReceivedRun(long length, int count) {
        messagesReceived += count;
        bytesReceived += length * count;
    }

    public void countRendezvous() {
        sentRendezvous++;
    }

    public void countBytesSent(long count) {
        bytesSent += count;
    }

    /** Returns a number that grows with all that arrives for the user. */
    public long received() {
        return messagesReceived + bytesReceived;
    }

    /** Returns a number that grows with all that the user's operations move. */
    public long activity() {
        return sentEager + sentFragmented + sentRendezvous + messagesReceived + bytesSent + bytesReceived;
    }

    long bytesSent() {
        return bytesSent;
    }

    public void countBytesReceived(long count) {
        bytesReceived += count;
    }

    /** Counts bytes that have been placed for a rendezvous receive or a get. */
    public void countBytesFetched(long count) {
        bytesFetched += count;
    }

    /** Returns a count by which a close can tell that its receives and gets are advancing. */
    public long bytesFetched() {
        return bytesFetched;
    }

    public void countLaneStall() {
        laneStalls++;
    }

    void countCreditStall() {
        creditStalls++;
    }

    /** Copies the counts that rates are made of. */
    public void set(Traffic other) {
        sentEager = other.sentEager;
        sentFragmented = other.sentFragmented;
        sentRendezvous = other.sentRendezvous;
        bytesSent = other.bytesSent;
        messagesReceived = other.messagesReceived;
        bytesReceived = other.bytesReceived;
    }

    public void add(Traffic other) {
        sentEager += other.sentEager;
        sentFragmented += other.sentFragmented;
        sentRendezvous += other.sentRendezvous;
        bytesSent += other.bytesSent;
        messagesReceived += other.messagesReceived;
        bytesReceived += other.bytesReceived;
        laneStalls += other.laneStalls;
        creditStalls += other.creditStalls;
    }

    public void describe(Map<String, Long> statistics) {
        statistics.put("messagesSent", sentEager + sentFragmented + sentRendezvous);
        statistics.put("messagesReceived", messagesReceived);
        statistics.put("bytesSent", bytesSent);
        statistics.put("bytesReceived", bytesReceived);
        statistics.put("sentEager", sentEager);
        statistics.put("sentFragmented", sentFragmented);
        statistics.put("sentRendezvous", sentRendezvous);
        statistics.put("laneStalls", laneStalls);
        statistics.put("creditStalls", creditStalls);
    }
}
