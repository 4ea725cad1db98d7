package dev.weft.internal.protocol.rma;

import dev.weft.OperationKind;
import dev.weft.SegmentList;
import dev.weft.Status;
import dev.weft.internal.memory.ClosedMemory;
import dev.weft.internal.request.DefaultRequest;
import dev.weft.internal.request.OperationState;
import dev.weft.internal.session.Session;
import dev.weft.internal.session.Transfer;
import java.lang.foreign.MemorySegment;
import java.util.function.Consumer;

/** A put or a get of many ranges. Each range is an ordinary access, so that it works with every peer and on every path. */
final class RangeAccess extends OperationState {
    private final Consumer<Status> onPartDone = this::onPartDone;
    private boolean writes;
    private long length;
    private int partsLeft;

    private RangeAccess(DefaultRequest request) {
        super(request);
    }

    static RangeAccess begin(DefaultRequest request, Session session, boolean writes) {
        RangeAccess known = request.reuseState(RangeAccess.class);
        RangeAccess access = known != null ? known : request.addState(new RangeAccess(request));
        request.begin(writes ? OperationKind.PUT : OperationKind.GET, session, 0);
        access.writes = writes;
        return access;
    }

    void refuse(Status reason) {
        request.setOutcome(reason);
        request.complete();
    }

    /** Starts every range within this call, so that they keep their place among the endpoint's operations. */
    void start(Session session, RemoteTarget target, long base, SegmentList buffers, long[] remoteOffsets) {
        length = buffers.byteSize();
        partsLeft = 1;
        long epoch = ClosedMemory.epoch();
        for (int range = 0; range < buffers.count(); range++) {
            MemorySegment buffer = buffers.segment(range);
            long offset = buffers.offset(range);
            long count = buffers.length(range);
            long address = base + remoteOffsets[range];
            MappedRegion mapped = target.mappingIfReady();
            // A range that fails here fails again below, with its exact reason.
            if (mapped == null
                    || (writes
                                    ? mapped.put(buffer, offset, count, epoch, address)
                                    : mapped.get(buffer, offset, count, epoch, address))
                            != null) {
                DefaultRequest idle = session.worker.requests.takePart(onPartDone);
                Transfer part = writes
                        ? Put.begin(idle, session, target, address, false, 0)
                        : Get.begin(idle, session, target, address, count);
                part.payload.set(buffer, offset, count);
                partsLeft++;
                session.sendQueue.submit(part);
            }
        }
        onPartDone(Status.OK);
    }

    private void onPartDone(Status outcome) {
        request.recordError(outcome);
        if (--partsLeft == 0) {
            request.setLength(request.outcome().isOk() ? length : 0);
            request.complete();
        }
    }

    @Override
    protected void cancel() {}
}
