/*
 * A rank of Open MPI that makes the calls which Call.java describes.
 *
 * Usage: mpirun -n RANKS collectives FOLDER
 *
 * It reads FOLDER/data and its own FOLDER/calls-RANK, and appends each call's result to FOLDER/results-RANK.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 64, LONGEST_WORD = 31 };

/* Counts and offsets are in values of the call's type. */
struct blocks {
    int counts[MOST_RANKS], offsets[MOST_RANKS];
};

struct call {
    char operation[LONGEST_WORD + 1];
    MPI_Datatype type;
    MPI_Op reduction;
    int root;
    long data_offset, result_length;
    struct blocks sent, received;
};

static int rank, ranks;

static _Noreturn void die(const char *why, const char *what)
{
    fprintf(stderr, "%s %s\n", why, what);
    exit(1);
}

static FILE *open_file(const char *pattern, const char *folder, const char *mode)
{
    char path[4096];
    snprintf(path, sizeof(path), pattern, folder, rank);
    FILE *file = fopen(path, mode);
    if (file == NULL) {
        die("cannot open", path);
    }
    return file;
}

static char *read_all(FILE *file)
{
    fseek(file, 0, SEEK_END);
    size_t length = ftell(file);
    char *bytes = malloc(length);
    rewind(file);
    if (fread(bytes, 1, length, file) != length) {
        die("cannot read", "the data");
    }
    return bytes;
}

static int index_of(const char *name, const char *const *names)
{
    for (int index = 0; names[index] != NULL; index++) {
        if (strcmp(names[index], name) == 0) {
            return index;
        }
    }
    die("there is no", name);
}

static void read_blocks(FILE *file, struct blocks *blocks)
{
    for (int index = 0, offset = 0; index < ranks; offset += blocks->counts[index++]) {
        if (fscanf(file, "%d", &blocks->counts[index]) != 1) {
            die("cannot read", "a count");
        }
        blocks->offsets[index] = offset;
    }
}

static bool read_call(FILE *file, struct call *call)
{
    static const char *const TYPES[] = {"BYTE", "SHORT", "CHAR", "INT", "LONG", NULL};
    static const char *const REDUCTIONS[] = {"SUM", "PRODUCT", "MIN", "MAX", "AND", "OR", "XOR", NULL};
    MPI_Datatype types[] = {MPI_INT8_T, MPI_INT16_T, MPI_UINT16_T, MPI_INT32_T, MPI_INT64_T};
    MPI_Op reductions[] = {MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX, MPI_BAND, MPI_BOR, MPI_BXOR};
    char type[LONGEST_WORD + 1], reduction[LONGEST_WORD + 1];
    if (fscanf(file, "%31s %31s %31s %d %ld %ld", call->operation, type, reduction, &call->root, &call->data_offset,
               &call->result_length) != 6) {
        return false;
    }
    call->type = types[index_of(type, TYPES)];
    call->reduction = reductions[index_of(reduction, REDUCTIONS)];
    read_blocks(file, &call->sent);
    read_blocks(file, &call->received);
    return true;
}

static bool is(const struct call *call, const char *operation)
{
    return strcmp(call->operation, operation) == 0;
}

static void perform(const struct call *call, const char *input, char *result)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype type = call->type;
    const struct blocks *sent = &call->sent, *received = &call->received;
    int root = call->root, own = received->counts[rank];
    if (is(call, "BARRIER")) {
        MPI_Barrier(world);
    } else if (is(call, "BROADCAST")) {
        MPI_Bcast(memcpy(result, input, call->result_length), own, type, root, world);
    } else if (is(call, "REDUCE")) {
        MPI_Reduce(input, result, own, type, call->reduction, root, world);
    } else if (is(call, "ALLREDUCE")) {
        MPI_Allreduce(input, result, own, type, call->reduction, world);
    } else if (is(call, "REDUCE_SCATTER")) {
        MPI_Reduce_scatter_block(input, result, own, type, call->reduction, world);
    } else if (is(call, "REDUCE_SCATTER_BY_RANK")) {
        MPI_Reduce_scatter(input, result, sent->counts, type, call->reduction, world);
    } else if (is(call, "GATHER")) {
        MPI_Gather(input, own, type, result, own, type, root, world);
    } else if (is(call, "GATHER_BY_RANK")) {
        MPI_Gatherv(input, own, type, result, received->counts, received->offsets, type, root, world);
    } else if (is(call, "SCATTER")) {
        MPI_Scatter(input, own, type, result, own, type, root, world);
    } else if (is(call, "SCATTER_BY_RANK")) {
        MPI_Scatterv(input, sent->counts, sent->offsets, type, result, own, type, root, world);
    } else if (is(call, "ALLGATHER")) {
        MPI_Allgather(input, own, type, result, own, type, world);
    } else if (is(call, "ALLGATHER_BY_RANK")) {
        MPI_Allgatherv(input, own, type, result, received->counts, received->offsets, type, world);
    } else if (is(call, "ALL_TO_ALL")) {
        MPI_Alltoall(input, own, type, result, own, type, world);
    } else if (is(call, "ALL_TO_ALL_BY_RANK")) {
        MPI_Alltoallv(input, sent->counts, sent->offsets, type, result, received->counts, received->offsets, type, world);
    } else {
        die("there is no", call->operation);
    }
}

int main(int count, char **arguments)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (count != 2 || ranks > MOST_RANKS) {
        die("usage:", "mpirun -n RANKS collectives FOLDER, with up to 64 ranks");
    }
    char *data = read_all(open_file("%s/data", arguments[1], "r"));
    FILE *calls = open_file("%s/calls-%d", arguments[1], "r");
    FILE *results = open_file("%s/results-%d", arguments[1], "w");
    for (struct call call; read_call(calls, &call);) {
        /* One byte more, since an empty allocation may be null. */
        char *result = calloc(call.result_length + 1, 1);
        perform(&call, data + call.data_offset, result);
        fwrite(result, 1, call.result_length, results);
        free(result);
    }
    if (fclose(results) != 0) {
        die("cannot write", "the results");
    }
    MPI_Finalize();
    return 0;
}
