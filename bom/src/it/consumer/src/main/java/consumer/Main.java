package consumer;

import dev.weft.Context;
import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/** Sends a word from Weft's API to JUCX's, and prints it with the name of Weft's module. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        try (Context context = Context.open();
                Worker sender = context.newWorker();
                UcpContext jucx = new UcpContext(new UcpParams().requestTagFeature());
                UcpWorker receiver = jucx.newWorker(new UcpWorkerParams())) {
            ByteBuffer packed = receiver.getAddress();
            byte[] address = new byte[packed.remaining()];
            packed.get(address);
            sender.connect(WorkerAddress.of(address))
                    .send(MemorySegment.ofArray("hello".getBytes(StandardCharsets.UTF_8)), 0)
                    .await(Duration.ofSeconds(60));

            ByteBuffer word = ByteBuffer.allocateDirect(64);
            UcpRequest receive = receiver.recvTaggedNonBlocking(word, null);
            receiver.progressRequest(receive);
            System.out.println(StandardCharsets.UTF_8.decode(word.limit((int) receive.getRecvSize())) + " from "
                    + Context.class.getModule().getName());
        }
    }
}
