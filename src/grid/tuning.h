/* When a set of rolls is refused. These are choices, and none can change a result. */
#ifndef DICE_GRID_TUNING_H
#define DICE_GRID_TUNING_H

/* A grid's cost is judged from a sample only once it has this many rolls, and then leniently. */
enum { SMALLEST_SAMPLE = 6 };
#define SAMPLE_DISCOUNT 0.7

/* A forecast of a cheap roll costs as much as the roll, so a large grid has only a sample's. */
enum { MOST_FORECASTS = 200 };

/* A roll this small waits for that judgement, if its visit would take this long. */
#define WAITING_BYTES 1e6
#define WAITING_SECONDS 0.05

/* A side that rolls compare is tried once they have taken this long, with the time of so many more
 * of them; and again each time that they have taken so many times as long. The sides have a share
 * of the memory limit. */
#define COSTLY_ROLL_SECONDS 2e-4
#define ROLLS_FOR_SIDE 16.0
#define TRIES_APART 8.0
#define SIDES_SHARE 0.0625

/* A table that takes this long is not made just for its total. */
#define COSTLY_TOTAL_SECONDS 0.05

#endif
