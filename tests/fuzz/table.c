/* The table reader and the judge, on any bytes, with and without a given roll. */
#include <stdlib.h>

#include "verify/verify.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void verify(const uint8_t *data, size_t size, const dice_roll *roll, dice_context *context) {
    FILE *in = fmemopen((void *)data, size, "r");
    if (!in)
        return;
    bool matches;
    char *report;
    if (dice_verify(&matches, &report, in, roll, context) == DICE_OK &&
        matches != (strncmp(report, "OK", 2) == 0))
        abort();
    dice_free(report);
    (void)fclose(in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dice_context *context = dice_context_new();
    dice_set_limits(1e7, 0.002, 1e7, context);
    dice_set_threads(1, context);
    dice_roll *roll;
    if (dice_roll_plain(&roll, 2, 3, context) != DICE_OK)
        abort();
    verify(data, size, roll, context);
    verify(data, size, NULL, context);
    dice_roll_free(roll);
    dice_context_free(context);
    return 0;
}
