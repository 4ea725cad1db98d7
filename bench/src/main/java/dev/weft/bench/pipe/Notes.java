package dev.weft.bench.pipe;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.SocketChannel;

/** Lets two pipes tell each other a path or an address while they set themselves up. */
final class Notes {
    private Notes() {}

    /** Sends a note, and returns the other end's. */
    static String exchange(SocketChannel peer, String note) throws IOException {
        new DataOutputStream(peer.socket().getOutputStream()).writeUTF(note);
        return new DataInputStream(peer.socket().getInputStream()).readUTF();
    }
}
