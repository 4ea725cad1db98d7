package dev.weft.bench.pipe;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Aeron's fastest way: an exclusive IPC publication that is written in place, and an image that is polled directly. The
 * server hosts the media driver, on one thread that is off the data path.
 */
public final class AeronPipe implements Pipe {
    private static final String CHANNEL = "aeron:ipc";
    private static final int TO_SERVER = 1;
    private static final int TO_CLIENT = 2;
    private static final int FRAGMENTS_PER_POLL = 256;

    private final SocketChannel peer;
    private final @Nullable MediaDriver driver;
    private final Aeron aeron;
    private final ExclusivePublication publication;
    private final Image image;
    private final BufferClaim claim = new BufferClaim();
    private final int size;
    private LongConsumer receiver = _ -> {};
    private final FragmentHandler handler = (buffer, offset, _, _) -> receiver.accept(buffer.getLong(offset));

    public AeronPipe(End end, SocketChannel peer) throws IOException {
        this.peer = peer;
        size = end.size();
        driver = end.isServer()
                ? MediaDriver.launchEmbedded(new MediaDriver.Context()
                        .threadingMode(ThreadingMode.SHARED)
                        .dirDeleteOnShutdown(true))
                : null;
        String own = driver == null ? "" : driver.aeronDirectoryName();
        // Only one of the two notes names a folder.
        aeron = Aeron.connect(new Aeron.Context().aeronDirectoryName(own + Notes.exchange(peer, own)));
        Subscription subscription = aeron.addSubscription(CHANNEL, end.isServer() ? TO_SERVER : TO_CLIENT);
        publication = aeron.addExclusivePublication(CHANNEL, end.isServer() ? TO_CLIENT : TO_SERVER);
        while (subscription.hasNoImages() || !publication.isConnected()) {
            LockSupport.parkNanos(1_000_000);
        }
        image = subscription.imageAtIndex(0);
        Notes.exchange(peer, "mapped");
        if (driver != null) {
            // A run that is killed would otherwise leave its log buffers in /dev/shm.
            driver.context().deleteAeronDirectory();
        }
    }

    @Override
    public boolean offer(long stamp) {
        long position = publication.tryClaim(size, claim);
        if (position > 0) {
            claim.buffer().putLong(claim.offset(), stamp);
            claim.commit();
            return true;
        }
        if (position != Publication.BACK_PRESSURED && position != Publication.ADMIN_ACTION) {
            throw new IllegalStateException(Publication.errorString(position));
        }
        return false;
    }

    @Override
    public void poll(LongConsumer receiver) {
        this.receiver = receiver;
        image.poll(handler, FRAGMENTS_PER_POLL);
    }

    @Override
    public void close() throws IOException {
        // The driver must outlive both of its clients.
        Notes.exchange(peer, "done");
        aeron.close();
        Notes.exchange(peer, "closed");
        CloseHelper.close(driver);
    }
}
