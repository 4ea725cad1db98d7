package dev.weft.bench.pipe;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** One of the two JVMs. Its arguments are a {@link Pipe}'s class and some {@link End}s; the client prints the figures. */
public final class PipeMain {
    private PipeMain() {}

    public static void main(String[] arguments)
            throws IOException, InterruptedException, ExecutionException, ClassNotFoundException {
        Parent.follow();
        Class<? extends Pipe> kind = Class.forName(arguments[0]).asSubclass(Pipe.class);
        List<End> ends = End.fromArguments(List.of(arguments).subList(1, arguments.length));
        try (Door door = new Door(ends.getFirst())) {
            for (End end : ends) {
                // A new thread is not pinned yet, and so neither are those that its pipe starts.
                FutureTask<End> task = new FutureTask<>(() -> {
                    run(kind, end, door);
                    return end;
                });
                Thread.ofPlatform().daemon().start(task);
                task.get();
            }
        }
    }

    private static void run(Class<? extends Pipe> kind, End end, Door door)
            throws IOException, InterruptedException, ReflectiveOperationException {
        try (SocketChannel peer = door.meet();
                Pipe pipe = kind.getConstructor(End.class, SocketChannel.class).newInstance(end, peer)) {
            Pinning.pinThisThread(end.processor());
            if (end.isServer()) {
                new Echo(pipe).serve();
            } else {
                System.out.println(new Exerciser(pipe, end.workload())
                        .measure(end.seconds())
                        .toLine());
            }
        }
    }
}
