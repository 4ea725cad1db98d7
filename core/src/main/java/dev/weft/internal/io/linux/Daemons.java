package dev.weft.internal.io.linux;

/** Starts the threads that all workers of a process share. They keep nothing of the thread that starts them alive. */
final class Daemons {
    private Daemons() {}

    static Thread start(String name, Runnable task) {
        Thread thread = create(name, task);
        thread.start();
        return thread;
    }

    static Thread create(String name, Runnable task) {
        Thread thread = Thread.ofPlatform()
                .name(name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        thread.setContextClassLoader(null);
        return thread;
    }
}
