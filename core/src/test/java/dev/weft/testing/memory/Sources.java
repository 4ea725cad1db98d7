package dev.weft.testing.memory;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A set of sources, which may change while it is being served. */
final class Sources implements Source {
    private Source[] members = new Source[0];

    void add(Source source) {
        members = Arrays.copyOf(members, members.length + 1);
        members[members.length - 1] = source;
    }

    void remove(Source source) {
        for (int index = 0; index < members.length; index++) {
            if (members[index].equals(source)) {
                Source[] rest = Arrays.copyOf(members, members.length - 1);
                System.arraycopy(members, index + 1, rest, index, rest.length - index);
                members = rest;
                return;
            }
        }
    }

    @Override
    public long due() {
        long earliest = World.NEVER;
        for (Source member : members) {
            earliest = Math.min(earliest, member.due());
        }
        return earliest;
    }

    @Override
    public int serve() {
        int work = 0;
        for (Source member : members) {
            work += member.serve();
        }
        return work;
    }

    @Override
    public boolean borrows(MemorySegment buffer) {
        for (Source member : members) {
            if (member.borrows(buffer)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void kill() {
        for (Source member : members) {
            member.kill();
        }
    }

    @Override
    public void close() {
        for (Source member : members) {
            member.close();
        }
    }
}
