package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.link.Flow;
import dev.weft.internal.link.Link;
import dev.weft.internal.link.Operation;
import dev.weft.internal.link.Stage;
import dev.weft.internal.os.Memory;
import dev.weft.internal.protocol.rendezvous.Sources.Source;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.RemoteKey;

/** Has the lane's device read announced messages. A receive keeps the device's key as its {@code mask}. */
final class DeviceFetcher implements Fetcher, DeviceLink.Step {
    private final DeviceLink device;
    private final RemoteMemory memory;
    private final Sources sources;

    DeviceFetcher(DeviceLink device, long seed) {
        this.device = device;
        memory = device.memory;
        sources = new Sources(seed);
    }

    @Override
    public void note(long body, int length) {
        long part = RemoteKey.findPart(body + AnnounceFrame.HEADER, length - AnnounceFrame.HEADER, memory.peerDomain());
        long key = part == 0 ? RemoteMemory.NO_KEY : memory.unpack(part + 1, Memory.getByte(part));
        if (key != RemoteMemory.NO_KEY) {
            sources.put(AnnounceFrame.requestId(body), AnnounceFrame.address(body), key);
        }
    }

    @Override
    public boolean aim(Operation receive) {
        Source source = sources.remove(receive.remoteId);
        if (source != null) {
            receive.remoteAddress = source.address;
            receive.mask = source.key;
            receive.sequence = 0;
            receive.subject = this;
        }
        return source != null;
    }

    @Override
    public void forget(long senderId) {
        Source source = sources.remove(senderId);
        if (source != null) {
            memory.release(source.key);
        }
    }

    @Override
    public Flow advance(Link link, Operation receive) {
        Flow flow = device.read(receive, receive.mask);
        if (flow == Flow.DONE) {
            memory.release(receive.mask);
            link.await(receive, Stage.FETCHING);
        }
        return flow;
    }

    @Override
    public void onAccessed(Link link, Operation receive, long data, int length) {
        if (receive.moved + length == receive.expected) {
            RendezvousReceiver.acknowledge(link, receive);
        }
        Fetches.onRead(link, receive, data, length);
    }
}
