#ifndef DICE_BENCH_ESTIMATES_H
#define DICE_BENCH_ESTIMATES_H

/* Prints the library's time estimates beside the times on one thread. */
void compare_estimates(void);

#endif
