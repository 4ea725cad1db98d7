/*
 * Open MPI's two ranks in a measurement, with the loops and the data of CollectiveRounds.java. mpirun gives its input to
 * rank 0, which takes the command "turn" that PeerMain.java describes, and wakes rank 1 for it.
 *
 * Usage: mpirun -n 2 mpi_peer PROCESSOR_OF_0 PROCESSOR_OF_1 OPERATION SIZE WINDOW BATCH
 */
#include "common.h"

#include <mpi.h>
#include <signal.h>
#include <unistd.h>

enum { RANKS = 2, FLOATS_IN_LINE = CACHE_LINE / sizeof(float) };

/* Rank 1 would spin in any call of MPI, so between turns it waits for a signal. */
enum { START_TURN = SIGUSR1, FINISH = SIGUSR2 };

static int rank, size, batch, number, operations_in_round = 1;
static char *outgoing, *incoming;
static bool (*run_round)(bool is_last);

static int first_value(int sender, int receiver)
{
    return (number & 0xFFFF) << 3 | sender << 2 | receiver << 1;
}

static void write_block(char *block, int first)
{
    float *values = (float *)block;
    for (int line = 0, lines = (size + CACHE_LINE - 1) / CACHE_LINE; line < lines; line++) {
        values[line * FLOATS_IN_LINE] = first + line;
    }
}

/* Returns the block's flag. */
static bool check_block(const char *block, int expected, int step)
{
    const float *values = (const float *)block;
    int first = expected | ((int)values[0] & 1);
    for (int line = 0, lines = (size + CACHE_LINE - 1) / CACHE_LINE; line < lines; line++) {
        if (values[line * FLOATS_IN_LINE] != (float)(first + step * line)) {
            die("check", "a result is wrong");
        }
    }
    return first & 1;
}

static bool allreduce(bool is_last)
{
    number++;
    write_block(outgoing, first_value(rank, 0) | is_last);
    MPI_Allreduce(outgoing, incoming, size / sizeof(float), MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    return check_block(incoming, first_value(0, 0) + first_value(1, 0), RANKS);
}

static bool broadcast_from(int root, bool is_last)
{
    if (rank == root) {
        write_block(outgoing, first_value(root, 0) | is_last);
        MPI_Bcast(outgoing, size, MPI_BYTE, root, MPI_COMM_WORLD);
        return is_last;
    }
    MPI_Bcast(incoming, size, MPI_BYTE, root, MPI_COMM_WORLD);
    return check_block(incoming, first_value(root, 0), 1);
}

static bool broadcast(bool is_last)
{
    number++;
    return broadcast_from(1, broadcast_from(0, is_last));
}

static bool all_to_all(bool is_last)
{
    number++;
    write_block(outgoing, first_value(rank, 0) | is_last);
    write_block(outgoing + size, first_value(rank, 1) | is_last);
    MPI_Alltoall(outgoing, size, MPI_BYTE, incoming, size, MPI_BYTE, MPI_COMM_WORLD);
    bool is_flagged = check_block(incoming, first_value(0, rank), 1);
    check_block(incoming + size, first_value(1, rank), 1);
    return is_flagged;
}

static long run_until(long deadline_nanos)
{
    long rounds = 0;
    do {
        for (int count = 0; count < batch; count++) {
            run_round(false);
        }
        rounds += batch;
    } while (now_nanos() < deadline_nanos);
    return rounds * operations_in_round;
}

static void lead(pid_t follower)
{
    long warm_up_nanos, turn_nanos;
    while (scanf(" turn %ld %ld", &warm_up_nanos, &turn_nanos) == 2) {
        kill(follower, START_TURN);
        run_until(now_nanos() + warm_up_nanos);
        long start = now_nanos();
        long operations = run_until(start + turn_nanos);
        double nanos = (double)(now_nanos() - start) / operations;
        run_round(true);
        printf("time=%f\n", nanos);
        fflush(stdout);
    }
    kill(follower, FINISH);
}

static void follow(const sigset_t *signals)
{
    for (int received; sigwait(signals, &received) == 0 && received == START_TURN;) {
        while (!run_round(false)) {
        }
    }
}

static void parse_traffic(char **arguments)
{
    size = atoi(arguments[1]);
    batch = atoi(arguments[3]);
    size_t length = size;
    if (strcmp(arguments[0], "allreduce_op") == 0) {
        run_round = allreduce;
    } else if (strcmp(arguments[0], "broadcast_op") == 0) {
        run_round = broadcast;
        operations_in_round = RANKS;
    } else if (strcmp(arguments[0], "all_to_all_op") == 0) {
        run_round = all_to_all;
        length *= RANKS;
    } else {
        die(arguments[0], "not implemented");
    }
    outgoing = memset(allocate(length), 0, length);
    incoming = memset(allocate(length), 0, length);
}

int main(int count, char **arguments)
{
    if (count != 7) {
        die("usage", "mpi_peer PROCESSOR_OF_0 PROCESSOR_OF_1 OPERATION SIZE WINDOW BATCH");
    }
    /* The threads that MPI starts must inherit this mask, but not the affinity. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, START_TURN);
    sigaddset(&signals, FINISH);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    pin(atoi(arguments[1 + rank]));
    parse_traffic(arguments + 3);

    int own = getpid(), processes[RANKS];
    MPI_Allgather(&own, 1, MPI_INT, processes, 1, MPI_INT, MPI_COMM_WORLD);
    if (rank == 0) {
        lead(processes[1]);
    } else {
        follow(&signals);
    }
    MPI_Finalize();
    return 0;
}
