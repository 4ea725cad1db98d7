package dev.weft.cli.perftest;

/** Which end of a test this process is. */
enum Role {
    /** Chooses the test, sends in one-way tests, and reports. */
    CLIENT,
    /** Receives in one-way tests, and sends first in a ping-pong. */
    SERVER,
    /** Is its own peer. */
    LOOPBACK
}
