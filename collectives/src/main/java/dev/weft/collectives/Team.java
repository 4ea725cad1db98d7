package dev.weft.collectives;

/** The ranks among which an algorithm runs: a whole group, the ranks of one host, or the hosts' leaders. */
final class Team {
    /** This rank's index. */
    final int self;

    final int size;

    /** Each member's rank in the group that was joined, by which its endpoint is found. */
    private final int[] peers;

    Team(int[] peers, int self) {
        this.peers = peers;
        this.self = self;
        size = peers.length;
    }

    int peer(int index) {
        return peers[index];
    }

    /** Returns the index at a distance from this rank's, around the ring. */
    int indexAt(int distance) {
        int index = self + distance;
        return index < 0 ? index + size : index >= size ? index - size : index;
    }

    int peerAt(int distance) {
        return peers[indexAt(distance)];
    }

    /** Returns the index of a peer, or -1. */
    int indexOf(int peer) {
        for (int index = 0; index < size; index++) {
            if (peers[index] == peer) {
                return index;
            }
        }
        return -1;
    }

    int[] peers() {
        return peers.clone();
    }
}
