package dev.weft.examples;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weft.ByteStream;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Listener;
import dev.weft.Worker;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Copies a file over a stream: its length, its bytes, then their SHA-256. The receiver keeps the file only if that
 * matches, and then answers with one byte.
 */
public final class FileTransfer {
    private static final int CHUNK_BYTES = 1 << 20;
    private static final int BAR_WIDTH = 40;
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private FileTransfer() {}

    public static void main(String[] args) throws IOException, NoSuchAlgorithmException {
        if (args.length != 4 || !List.of("receive", "send").contains(args[0])) {
            System.err.println("Usage: FileTransfer receive HOST PORT NEW_FILE | send HOST PORT FILE");
            System.exit(2);
        }
        InetSocketAddress address = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
        Path file = Path.of(args[3]);
        // The arena closes last, when no request can be using its buffers any more.
        try (Arena arena = Arena.ofConfined();
                Context context = Context.open()) {
            Worker worker = context.newWorker();
            byte[] checksum =
                    args[0].equals("send") ? send(worker, address, file, arena) : receive(worker, address, file, arena);
            IO.println(HexFormat.of().formatHex(checksum) + "  " + file);
        }
    }

    private static byte[] send(Worker worker, InetSocketAddress address, Path file, Arena arena)
            throws IOException, NoSuchAlgorithmException {
        MemorySegment contents;
        try (FileChannel input = FileChannel.open(file)) {
            contents = input.map(FileChannel.MapMode.READ_ONLY, 0, input.size(), arena);
        }
        long length = contents.byteSize();
        Endpoint receiver = worker.connect(address);
        ByteStream stream = receiver.stream();
        stream.send(MemorySegment.ofArray(
                ByteBuffer.allocate(Long.BYTES).putLong(length).array()));

        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (long sent = 0; sent < length; ) {
            MemorySegment chunk = contents.asSlice(sent, Math.min(CHUNK_BYTES, length - sent));
            digest.update(chunk.asByteBuffer());
            sent += stream.send(chunk).await(TIMEOUT).length();
            showProgress(sent, length);
        }
        byte[] checksum = digest.digest();
        stream.send(MemorySegment.ofArray(checksum));
        stream.receiveFully(arena.allocate(JAVA_BYTE)).await(TIMEOUT);
        receiver.close().await(TIMEOUT);
        return checksum;
    }

    private static byte[] receive(Worker worker, InetSocketAddress address, Path file, Arena arena)
            throws IOException, NoSuchAlgorithmException {
        if (Files.exists(file)) {
            throw new FileAlreadyExistsException(file.toString());
        }
        Endpoint sender = acceptOne(worker, address);
        Path partial = Path.of(file + "." + ProcessHandle.current().pid() + ".part");
        byte[] checksum;
        try (FileChannel output = FileChannel.open(partial, CREATE_NEW, WRITE)) {
            checksum = copy(sender.stream(), output, arena.allocate(CHUNK_BYTES));
            output.force(true);
            Files.move(partial, file);
        } finally {
            Files.deleteIfExists(partial);
        }
        sender.stream().send(arena.allocate(JAVA_BYTE));
        sender.close().await(TIMEOUT);
        return checksum;
    }

    private static Endpoint acceptOne(Worker worker, InetSocketAddress address) {
        List<Endpoint> accepted = new ArrayList<>();
        try (Listener listener = worker.listen(address, request -> accepted.add(worker.accept(request)))) {
            IO.println("Listening on port " + listener.address().getPort());
            while (accepted.isEmpty()) {
                worker.awaitProgress(TIMEOUT);
            }
        }
        return accepted.getFirst();
    }

    private static byte[] copy(ByteStream stream, FileChannel output, MemorySegment buffer)
            throws IOException, NoSuchAlgorithmException {
        long length = fill(stream, buffer, Long.BYTES).getLong();
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (long received = 0; received < length; ) {
            ByteBuffer chunk = fill(stream, buffer, Math.min(CHUNK_BYTES, length - received));
            digest.update(chunk.duplicate());
            while (chunk.hasRemaining()) {
                received += output.write(chunk);
            }
            showProgress(received, length);
        }
        byte[] checksum = digest.digest();
        if (!fill(stream, buffer, checksum.length).equals(ByteBuffer.wrap(checksum))) {
            throw new IOException("the checksum differs from the sender's");
        }
        return checksum;
    }

    private static ByteBuffer fill(ByteStream stream, MemorySegment buffer, long length) {
        MemorySegment part = buffer.asSlice(0, length);
        stream.receiveFully(part).await(TIMEOUT);
        return part.asByteBuffer();
    }

    private static void showProgress(long done, long total) {
        int filled = (int) (BAR_WIDTH * done / total);
        String bar = "#".repeat(filled) + " ".repeat(BAR_WIDTH - filled);
        System.err.printf("\r[%s] %3d%%%s", bar, 100 * done / total, done == total ? "\n" : "");
    }
}
