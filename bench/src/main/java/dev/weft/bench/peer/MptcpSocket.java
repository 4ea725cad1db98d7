package dev.weft.bench.peer;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;

/** A blocking IPv4 socket of Linux's Multipath TCP, which the JDK cannot open. It lasts as long as the process. */
final class MptcpSocket {
    private static final int AF_INET = 2;
    private static final int SOCK_STREAM = 1;
    private static final int IPPROTO_MPTCP = 262;
    private static final int SOL_MPTCP = 284;
    private static final int MPTCP_INFO = 1;
    private static final int MSG_WAITALL = 0x100;
    private static final int POLLIN = 1;
    private static final int ADDRESS_LENGTH = 16;

    private static final MethodHandle SOCKET = function("socket", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT);
    private static final MethodHandle BIND = function("bind", JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle LISTEN = function("listen", JAVA_INT, JAVA_INT, JAVA_INT);
    private static final MethodHandle ACCEPT = function("accept", JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
    private static final MethodHandle CONNECT = function("connect", JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);
    private static final MethodHandle POLL = function("poll", JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    private static final MethodHandle SEND = function("send", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    private static final MethodHandle RECEIVE = function("recv", JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT);
    private static final MethodHandle GET_OPTION =
            function("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);

    private final int descriptor;
    private final MemorySegment pollEntry;

    private interface Call {
        long make() throws Throwable;
    }

    private MptcpSocket(long descriptor) {
        this.descriptor = (int) descriptor;
        pollEntry = Arena.global().allocateFrom(JAVA_INT, this.descriptor, POLLIN);
    }

    static MptcpSocket open() {
        return new MptcpSocket(call("socket (this needs MPTCP, and net.mptcp.enabled=1)", () ->
                (int) SOCKET.invokeExact(AF_INET, SOCK_STREAM, IPPROTO_MPTCP)));
    }

    void listen(InetSocketAddress local) {
        call("bind", () -> (int) BIND.invokeExact(descriptor, toNative(local), ADDRESS_LENGTH));
        call("listen", () -> (int) LISTEN.invokeExact(descriptor, 8));
    }

    MptcpSocket accept() {
        return new MptcpSocket(
                call("accept", () -> (int) ACCEPT.invokeExact(descriptor, MemorySegment.NULL, MemorySegment.NULL)));
    }

    /** Fails if the connection has fallen back to plain TCP, which the kernel does silently. */
    void connect(InetSocketAddress server) {
        call("connect", () -> (int) CONNECT.invokeExact(descriptor, toNative(server), ADDRESS_LENGTH));
        MemorySegment info = Arena.ofAuto().allocate(JAVA_INT);
        MemorySegment length = Arena.ofAuto().allocateFrom(JAVA_INT, Integer.BYTES);
        call("the MPTCP handshake", () ->
                (int) GET_OPTION.invokeExact(descriptor, SOL_MPTCP, MPTCP_INFO, info, length));
    }

    boolean awaitInput(int millis) {
        return call("poll", () -> (int) POLL.invokeExact(pollEntry, 1L, millis)) > 0;
    }

    void sendFully(MemorySegment message) {
        transfer("send", SEND, message, 0);
    }

    void receiveFully(MemorySegment message) {
        transfer("recv", RECEIVE, message, MSG_WAITALL);
    }

    private void transfer(String name, MethodHandle function, MemorySegment message, int flags) {
        for (long done = 0; done < message.byteSize(); ) {
            MemorySegment rest = message.asSlice(done);
            long count = call(name, () -> (long) function.invokeExact(descriptor, rest, rest.byteSize(), flags));
            if (count == 0) {
                throw new IllegalStateException("the peer has closed the connection");
            }
            done += count;
        }
    }

    private static MemorySegment toNative(InetSocketAddress address) {
        MemorySegment bytes = Arena.ofAuto().allocate(ADDRESS_LENGTH, Integer.BYTES);
        bytes.set(JAVA_SHORT, 0, (short) AF_INET);
        bytes.set(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2, (short) address.getPort());
        bytes.asSlice(4).copyFrom(MemorySegment.ofArray(address.getAddress().getAddress()));
        return bytes;
    }

    private static long call(String name, Call call) {
        long result;
        try {
            result = call.make();
        } catch (Throwable unexpected) {
            throw new IllegalStateException(unexpected);
        }
        if (result < 0) {
            throw new IllegalStateException(name + " has failed");
        }
        return result;
    }

    @SuppressWarnings("restricted")
    private static MethodHandle function(String name, MemoryLayout result, MemoryLayout... parameters) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, parameters));
    }
}
