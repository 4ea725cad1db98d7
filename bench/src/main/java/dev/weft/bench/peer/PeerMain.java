package dev.weft.bench.peer;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * One end of a measurement. Its arguments are the class of a {@link Library}, {@code client} or {@code server}, a processor and the
 * {@link Traffic}. {@code src/main/c/ucx_peer.c} takes the same commands, but for the two about the crowd.
 *
 * <pre>
 * either end   address             prints what the other end needs to connect
 *              connect ADDRESS     both ends are told at once
 *              compile-time        prints the milliseconds that the JIT has worked
 * client       turn WARM_UP TURN   sends for these nanoseconds; prints NAME=VALUE for the messages of both parts,
 *                                  the time of a message in the second, its messages and its start on the monotonic
 *                                  clock, and any further figures
 * server       resume, pause       starts and stops serving
 *              flow-end            prints when the last message of a flow had been checked, on the same clock
 *              crowd-ports         prints the ports for idle and for stalled clients
 *              crowd-count         prints how many of each it has
 * </pre>
 */
public final class PeerMain {
    private PeerMain() {}

    public static void main(String[] arguments) throws Exception {
        Library library = Class.forName(arguments[0])
                .asSubclass(Library.class)
                .getConstructor()
                .newInstance();
        int processor = Integer.parseInt(arguments[2]);
        Traffic traffic = Traffic.parse(List.of(arguments).subList(3, arguments.length));
        Commands.exitOnFailure();
        if (arguments[1].equals("client")) {
            Client client = library.newClient(traffic, processor);
            Commands.run(words -> answer(client, words));
        } else {
            Server server = library.newServer(traffic, processor);
            Commands.run(words -> answer(server, words));
        }
    }

    private static String answer(Client client, List<String> words) throws InterruptedException, ExecutionException {
        if (!words.getFirst().equals("turn")) {
            return answerOnEitherEnd(client, words);
        }
        long untimed = client.run(System.nanoTime() + Long.parseLong(words.get(1)));
        long start = System.nanoTime();
        long messages = client.run(start + Long.parseLong(words.get(2)));
        double nanos = (double) (System.nanoTime() - start) / (double) messages;
        client.endTurn();
        StringBuilder answer = new StringBuilder("messages=")
                .append(untimed + messages)
                .append(" time=")
                .append(nanos)
                .append(" timed=")
                .append(messages)
                .append(" start=")
                .append(start);
        client.figures()
                .forEach((name, figure) ->
                        answer.append(' ').append(name).append('=').append(figure));
        return answer.toString();
    }

    private static String answer(Server server, List<String> words) throws InterruptedException, ExecutionException {
        return switch (words.getFirst()) {
            case "resume" -> {
                server.resume();
                yield Commands.DONE;
            }
            case "pause" -> {
                server.pause();
                yield Commands.DONE;
            }
            case "flow-end" -> String.valueOf(server.flowEndNanos());
            case "crowd-ports" -> server.askCrowd(Crowd::ports);
            case "crowd-count" -> server.askCrowd(Crowd::count);
            default -> answerOnEitherEnd(server, words);
        };
    }

    private static String answerOnEitherEnd(Peer peer, List<String> words)
            throws InterruptedException, ExecutionException {
        return switch (words.getFirst()) {
            case "address" -> peer.address();
            case "connect" -> {
                peer.connect(words.get(1));
                yield Commands.DONE;
            }
            case "compile-time" ->
                String.valueOf(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
            default -> throw new IllegalArgumentException("there is no command " + words);
        };
    }
}
