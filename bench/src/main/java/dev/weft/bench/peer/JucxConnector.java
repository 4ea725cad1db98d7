package dev.weft.bench.peer;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Tagged messages through the JUCX API, in its cheapest form: raw addresses, and no callbacks. */
final class JucxConnector implements Connector {
    private final UcpContext context = new UcpContext(new UcpParams().requestTagFeature());
    private final UcpWorker worker = context.newWorker(new UcpWorkerParams());
    private final Traffic traffic;

    JucxConnector(Traffic traffic) {
        this.traffic = traffic;
    }

    @Override
    public String address() {
        return HexFormat.of()
                .formatHex(MemorySegment.ofBuffer(worker.getAddress()).toArray(JAVA_BYTE));
    }

    @Override
    public Messenger connect(String peerAddress) {
        byte[] bytes = HexFormat.of().parseHex(peerAddress);
        ByteBuffer address = ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
        return new JucxMessenger(worker, worker.newEndpoint(new UcpEndpointParams().setUcpAddress(address)), traffic);
    }

    private static final class JucxMessenger implements Messenger {
        private static final long TAG = 1;

        private final UcpWorker worker;
        private final UcpEndpoint endpoint;
        private final long size;
        private final Payload payload;
        private final UcpRequest[] sends;
        private final UcpRequest[] receives;
        private final MemorySegment outgoing;
        private final MemorySegment incoming;
        private int nextSend;
        private int nextReceive;
        private boolean mustPost;

        JucxMessenger(UcpWorker worker, UcpEndpoint endpoint, Traffic traffic) {
            this.worker = worker;
            this.endpoint = endpoint;
            size = traffic.size();
            payload = new Payload(traffic.size());
            sends = new UcpRequest[traffic.window()];
            receives = new UcpRequest[traffic.window()];
            outgoing = traffic.allocateWindow(Arena.global());
            incoming = traffic.allocateWindow(Arena.global());
            for (int slot = 0; slot < receives.length; slot++) {
                receive(slot);
            }
        }

        @Override
        public void send(boolean flagged) {
            while (sends[nextSend] != null && isInProgress(sends[nextSend])) {
                progress();
            }
            payload.write(outgoing, nextSend * size, flagged);
            sends[nextSend] = endpoint.sendTaggedNonBlocking(outgoing.address() + nextSend * size, size, TAG, null);
            nextSend = after(nextSend);
        }

        @Override
        public boolean poll() {
            if (mustPost) {
                mustPost = false;
                receive(nextReceive);
                nextReceive = after(nextReceive);
            }
            if (isInProgress(receives[nextReceive])) {
                progress();
                return false;
            }
            mustPost = true;
            return payload.check(incoming, nextReceive * size);
        }

        private void receive(int slot) {
            receives[slot] = worker.recvTaggedNonBlocking(incoming.address() + slot * size, size, TAG, -1, null);
        }

        private int after(int slot) {
            return slot + 1 == sends.length ? 0 : slot + 1;
        }

        private void progress() {
            try {
                worker.progress();
            } catch (Exception thrown) {
                throw new IllegalStateException(thrown);
            }
        }

        private static boolean isInProgress(UcpRequest request) {
            int status = request.getStatus();
            if (status < 0) {
                throw new IllegalStateException("a request ended with status " + status);
            }
            return status > 0;
        }
    }
}
