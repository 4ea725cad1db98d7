/* Reads a command's arguments, and prints its answer. */
#include "peer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

void require(ucs_status_t status, const char *what)
{
    if (status != UCS_OK) {
        die("%s: %s", what, ucs_status_string(status));
    }
}

void *allocate(size_t length)
{
    void *memory = calloc(1, length + 1);
    if (memory == NULL) {
        die("no memory for %zu bytes", length);
    }
    return memory;
}

const char *next_word(void)
{
    const char *word = strtok(NULL, " ");
    if (word == NULL) {
        die("a command lacks an argument");
    }
    return word;
}

uint64_t next_number(void)
{
    return strtoull(next_word(), NULL, 10);
}

/* The caller frees the result. */
void *next_bytes(void)
{
    const char *hex = next_word();
    uint8_t *bytes = allocate(strlen(hex) / 2);
    for (size_t i = 0; i < strlen(hex) / 2; i++) {
        sscanf(hex + 2 * i, "%2" SCNx8, &bytes[i]);
    }
    return bytes;
}

/* The caller frees the result. */
char *to_hex(const void *bytes, size_t length)
{
    char *hex = allocate(2 * length);
    for (size_t i = 0; i < length; i++) {
        sprintf(hex + 2 * i, "%02x", ((const uint8_t *)bytes)[i]);
    }
    return hex;
}

/* Ends the command, and frees it. */
void answer_with(struct command *command, ucs_status_t status, const char *format, ...)
{
    printf("%" PRIu64 " %d ", command->number, status);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    free(command->data);
    free(command->header);
    free(command);
}

void answer(struct command *command, ucs_status_t status)
{
    answer_with(command, status, "%s", "");
}
