package dev.weft.internal.session;

import java.util.Map;

/** The counts behind {@code statistics()}. */
public final class Traffic {
    public long sentEager;
    public long sentFragmented;
    public long sentRendezvous;
    public long bytesSent;
    public long messagesReceived;
    public long bytesReceived;
    public long laneStalls;
    long creditStalls;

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
