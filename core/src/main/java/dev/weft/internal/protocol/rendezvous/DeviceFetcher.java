package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.internal.wire.AnnounceFrame;
import dev.weft.internal.wire.RemoteKey;

/** Has the lane's device read announced messages. A receive keeps the device's key as its {@code mask}. */
final class DeviceFetcher implements Fetcher, DeviceLink.Step {
    private final DeviceLink device;
    private final RemoteMemory memory;

    DeviceFetcher(DeviceLink device) {
        this.device = device;
        memory = device.memory;
    }

    @Override
    public boolean note(Announcement announcement, long body, int length) {
        long part = RemoteKey.findPart(body + AnnounceFrame.HEADER, length - AnnounceFrame.HEADER, memory.peerDomain());
        announcement.key = part == 0 ? RemoteMemory.NO_KEY : memory.unpack(part + 1, Memory.getByte(part));
        return announcement.key != RemoteMemory.NO_KEY;
    }

    @Override
    public void aim(Operation receive, Announcement announcement) {
        receive.mask = announcement.key;
        receive.sequence = 0;
        receive.subject = this;
    }

    @Override
    public void forget(Announcement announcement) {
        memory.release(announcement.key);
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

        Fetches.onRead(link, receive, data, length);
    }
}
