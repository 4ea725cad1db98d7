package dev.weft.internal.io.linux;

import dev.weft.WeftException;
import dev.weft.internal.io.Resources;
import dev.weft.internal.io.nio.ChannelSelector;
import dev.weft.internal.io.nio.NioErrors;
import dev.weft.internal.os.Descriptors;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.MemoryFiles;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.Objects;
import jdk.nio.Channels;

/**
 * Lets one thread sleep on both an {@link EpollEventLoop} and the JDK's channels. The JDK tells no descriptor's number, so its
 * channels cannot join the epoll instance. Instead the epoll instance, which is readable when it has an event, joins a selector.
 *
 * <p>A selector takes any {@link java.io.FileDescriptor}, but only the JDK can make one. So the JDK opens a file that nothing
 * else has, which shows the number that it got, and the epoll instance is duplicated onto that number.
 */
final class OuterSelector {
    private static final String ACTION = "cannot watch the JDK's channels";

    /** The stream closes the descriptor. */
    private static final Channels.SelectableChannelCloser NO_CLOSER = new Channels.SelectableChannelCloser() {
        @Override
        public void implCloseChannel(SelectableChannel channel) {}

        @Override
        public void implReleaseChannel(SelectableChannel channel) {}
    };

    final ChannelSelector selector;
    private final Resources.Entry duplicate;

    /** @throws WeftException if the system refuses */
    OuterSelector(EpollEventLoop loop) {
        FileInputStream stream = duplicate(loop.descriptor());
        duplicate = loop.resources().add(() -> NioErrors.closeQuietly(stream));
        ChannelSelector opened = null;
        try {
            opened = new ChannelSelector(loop);
            opened.wakeWhenReadable(Channels.readWriteSelectableChannel(stream.getFD(), NO_CLOSER));
        } catch (IOException | RuntimeException refused) {
            if (opened != null) {
                opened.close();
            }
            duplicate.release();
            throw new WeftException(NioErrors.status(ACTION, refused));
        }
        selector = opened;
    }

    private static FileInputStream duplicate(int descriptor) {
        int marker = MemoryFiles.create("weft-selector", 0);
        if (marker < 0) {
            throw new WeftException(Errno.status(ACTION, marker));
        }
        try {
            FileInputStream stream = new FileInputStream("/proc/self/fd/" + marker);
            int number = findOther(marker);
            int result = number < 0 ? number : Descriptors.duplicate(descriptor, number);
            if (result < 0) {
                stream.close();
                throw new WeftException(Errno.status(ACTION, result));
            }
            return stream;
        } catch (IOException refused) {
            throw new WeftException(NioErrors.status(ACTION, refused));
        } finally {
            Descriptors.close(marker);
        }
    }

    /** Returns the other descriptor of a file. The kernel gives out the lowest free one, so the search is short. */
    private static int findOther(int marker) {
        MemoryFiles.Identity identity = MemoryFiles.identify(marker);
        long limit = identity == null ? 0 : Descriptors.limit();
        for (int candidate = 0; candidate < limit; candidate++) {
            if (candidate != marker && Objects.equals(identity, MemoryFiles.identify(candidate))) {
                return candidate;
            }
        }
        return -Errno.ENOSYS;
    }

    int serve() {
        return selector.needsSelection() ? selector.serve() : 0;
    }

    void close() {
        selector.close();
        duplicate.release();
    }
}
