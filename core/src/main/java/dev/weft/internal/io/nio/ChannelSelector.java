package dev.weft.internal.io.nio;

import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.loop.SystemEventLoop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * An event loop's {@link Selector}. Handlers run after the selection, so they may watch and close channels freely.
 *
 * <p>The JDK closes a registered channel's socket only in the next selection, so that is never put off.
 */
public final class ChannelSelector {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final SystemEventLoop loop;
    private final Selector selector;
    private final Resources.Entry resource;

    /** The selector refers to these only weakly: they lead to the worker, and the selector must outlive that. */
    private final Set<Key> keys = new HashSet<>();

    private final ArrayDeque<Key> ready = new ArrayDeque<>();
    private final ArrayDeque<SelectionKey> released = new ArrayDeque<>();
    private final Consumer<SelectionKey> collect = this::collect;
    private boolean slept;
    private boolean selectionDue;

    /** The interest in one channel. */
    public final class Key implements EventLoop.Watch {
        private final SelectionKey key;
        private final IntConsumer handler;
        private int interest;
        private int readyOperations;
        private boolean ended;

        private Key(SelectionKey key, IntConsumer handler) {
            this.key = key;
            this.handler = handler;
        }

        @Override
        public void setInterest(int operations) {
            if (operations != interest && !ended) {
                try {
                    key.interestOps(operations);
                    interest = operations;
                } catch (CancelledKeyException closed) {
                    cancel();
                }
            }
        }

        @Override
        public void cancel() {
            if (end()) {
                key.cancel();
            }
        }

        /**
         * As {@link #cancel()}, but keeps the JDK's key until the next selection. A socket passes through several handlers as it
         * connects, and a cancelled key could only be replaced after a selection of its own.
         */
        void release() {
            setInterest(0);
            if (end()) {
                released.add(key);
            }
        }

        private boolean end() {
            if (ended) {
                return false;
            }
            ended = true;
            interest = 0;
            key.attach(null);
            keys.remove(this);
            selectionDue = true;
            loop.pollSoon();
            return true;
        }
    }

    /** @throws WeftException if the process is out of descriptors */
    public ChannelSelector(SystemEventLoop loop) {
        this.loop = loop;
        Selector opened;
        try {
            opened = Selector.open();
        } catch (IOException refused) {
            throw new WeftException(NioErrors.status("cannot open a selector", refused));
        }
        selector = opened;
        resource = loop.resources().add(() -> NioErrors.closeQuietly(opened));
    }

    /** As {@link EventLoop#watch}. */
    public Key watch(SelectableChannel channel, IntConsumer handler) {
        SelectionKey earlier = channel.keyFor(selector);
        if (earlier != null && !earlier.isValid()) {
            finishClosing();
        } else if (earlier != null && earlier.attachment() != null) {
            throw new IllegalStateException("the worker watches " + channel + " already");
        }
        try {
            Key key = new Key(channel.register(selector, 0), handler);
            key.key.attach(new WeakReference<>(key));
            keys.add(key);
            return key;
        } catch (IOException closed) {
            throw new WeftException(NioErrors.status("cannot watch a channel", closed));
        }
    }

    /** Has a channel end sleeps, and nothing more. */
    public void wakeWhenReadable(SelectableChannel channel) throws IOException {
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    }

    public boolean isWatching() {
        return !keys.isEmpty();
    }

    /** Tells whether any channel is watched, or has yet to be let go of. */
    public boolean needsSelection() {
        return selectionDue || isWatching();
    }

    /** Returns how many events the last sleep has left to serve. */
    public int fetched() {
        return ready.size();
    }

    /** Runs the handlers of the ready channels, and returns how many those were. */
    public int serve() {
        if (!slept || selectionDue) {
            select(-1);
        }
        slept = false;
        int count = 0;
        for (Key key = ready.poll(); key != null; key = ready.poll()) {
            int operations = key.readyOperations & key.interest;
            key.readyOperations = 0;
            if (operations != 0) {
                key.handler.accept(operations);
                count++;
            }
        }
        return count;
    }

    /** Tells whether a channel is ready now. */
    boolean hasEvents() {
        select(-1);
        return !ready.isEmpty();
    }

    /** Blocks until an event, a wake-up or an interrupt. The JDK counts the time in whole milliseconds. */
    public void sleep(long timeoutNanos) {
        if (ready.isEmpty()) {
            select(timeoutNanos == Long.MAX_VALUE ? 0 : Math.ceilDiv(Math.max(1, timeoutNanos), NANOS_PER_MILLI));
            slept = true;
        }
    }

    void wakeUp() {
        selector.wakeup();
    }

    /** Has the JDK close the sockets of closed channels now. */
    void finishClosing() {
        if (selector.isOpen()) {
            select(-1);
        }
    }

    /** @param millis 0 for no limit, or a negative number not to block */
    private void select(long millis) {
        for (SelectionKey key = released.poll(); key != null; key = released.poll()) {
            if (key.attachment() == null) {
                key.cancel();
            }
        }
        selectionDue = false;
        try {
            var _ = millis < 0 ? selector.selectNow(collect) : selector.select(collect, millis);
        } catch (IOException broken) {
            throw new UncheckedIOException(broken);
        }
    }

    private void collect(SelectionKey selected) {
        if (selected.attachment() instanceof WeakReference<?> reference && reference.get() instanceof Key key) {
            int operations;
            try {
                operations = selected.readyOps();
            } catch (CancelledKeyException closedByAnotherThread) {
                return;
            }
            if (key.readyOperations == 0 && operations != 0) {
                ready.add(key);
            }
            key.readyOperations |= operations;
        }
    }

    public void close() {
        keys.clear();
        ready.clear();
        released.clear();
        resource.release();
    }
}
