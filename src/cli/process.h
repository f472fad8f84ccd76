/* The sudden ends of the process: signals, and memory running out. Each tidies up first. */
#ifndef DICE_CLI_PROCESS_H
#define DICE_CLI_PROCESS_H

#include <stdbool.h>

void prepare_process(void);

/* mkstemp(), for a file that a sudden end removes. `name` must last until finish_temporary(). */
int create_temporary(char *name);
void finish_temporary(bool remove);

/* The process group that a sudden end kills, with its orphans; or 0 for none. */
void kill_on_signal(long process_group);

/* Shows a line on standard error that the next one replaces; "" or a sudden end erases it. */
void show_status_line(const char *line);

#endif
