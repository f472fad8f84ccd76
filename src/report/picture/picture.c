/* The points of a picture of sums, and which of them it shows. */
#include "report/picture/picture.h"

#include "report/tuning.h"
#include "roll/rows.h"

enum { MOST_NAMED_BARS = 500, ROWS_PER_REPORT = 4096 };

/* A chart may zoom in further, since nothing so small would show in it. */
static bool cuts_more(const struct layout *layout) {
    return !layout->bars && !layout->logarithmic;
}

/* The mass that zooming may cut from each end: a little under half of what it admits to. */
static double hidden_tail(const struct layout *layout) {
    return cuts_more(layout) ? 4.9e-4 : 4.9e-5;
}

/* The log10 below which all chances look alike. */
static double least_shown(const struct layout *layout) {
    return layout->logarithmic ? -INFINITY : -20;
}

static bool plan_picture(struct picture *picture, struct row_plan *plans) {
    const struct report *report = picture->report;
    dice_context *context = report->context;
    const struct precision rough = {DICE_DIGITS, 4, DICE_ROUND_HALF_EVEN};
    struct cost cost = {0, 0, 0};
    for (size_t i = 0; i < report->count; i++) {
        const dice_roll *roll = picture->lineup->rolls[i];
        const struct event window = picture->lineup->windows[i];
        struct row_plan *plan = &plans[i];
        if (!dice_rows_plan_window(plan, roll, window, report->layout.view, ROW_BOUNDED,
                                   dice_decimal_bits(rough), context))
            return false;
        plan->negligible_bits = -least_shown(&report->layout) / DIGITS_PER_BIT;
        picture->series[i].sampled = !roll->held && context->method == DICE_METHOD_AUTO &&
                                     (plan->rows > MOST_PICTURE_ROWS ||
                                      (plan->source == ROWS_ASKED && !roll_is_unbounded(roll)));
        const double rows = picture->series[i].sampled ? SAMPLES : plan->rows;
        const struct cost walk = picture->series[i].sampled ? (struct cost){0, 0, 0} : plan->cost;
        cost.seconds += walk.seconds + rows * POINT_SECONDS;
        cost.memory += walk.memory + rows * sizeof(struct point);
    }
    return dice_afford(cost, "this picture", dice_rows_advice(plans), context);
}

static void add_point(struct series *series, struct point point) {
    series->points = dice_reserve(series->points, series->length + 1, sizeof point);
    series->points[series->length++] = point;
}

static bool load_series(struct series *series, const struct row_plan *plan, dice_context *context) {
    dice_rows *rows = NULL;
    struct row row;
    dice_row_init(&row, plan);
    bool ok = dice_rows_start(&rows, plan, context);
    for (int64_t sum = 0; ok && dice_rows_peek(&sum, rows);) {
        ok = dice_rows_take(&row, sum, rows);
        if (ok)
            add_point(series, (struct point){.sum = sum, .log_chance = dice_row_log(&row)});
        ok = ok && (series->length % ROWS_PER_REPORT != 0 ||
                    dice_advance(context, (double)series->length / plan->rows));
    }
    dice_row_clear(&row);
    dice_rows_free(rows);
    return ok && dice_advance(context, 1);
}

/* The outermost sum, from the left or the right, that cannot be hidden. */
static int64_t edge_of_points(const struct series *series, const struct layout *layout,
                              bool from_right) {
    const bool towards = layout->view == (from_right ? DICE_AT_LEAST : DICE_AT_MOST);
    double mass = 0;
    for (size_t i = 0; i + 1 < series->length; i++) {
        const struct point *point = &series->points[from_right ? series->length - 1 - i : i];
        if (layout->view == DICE_EXACTLY)
            mass += pow(10, point->log_chance);
        else
            mass = towards ? pow(10, point->log_chance)
                           : 1 - pow(10, point[from_right ? -1 : 1].log_chance);
        if (mass > hidden_tail(layout))
            return point->sum;
    }
    return series->points[from_right ? 0 : series->length - 1].sum;
}

/* The same by bisection. An estimate is rough, so it aims at half as much, or a little less. */
static bool edge_of_roll(int64_t *edge, const dice_roll *roll, struct event window,
                         const struct report *report, bool from_right) {
    const double least = log10(hidden_tail(&report->layout) / 2);
    uint64_t hidden = 0;
    for (uint64_t shown = distance(window.low, window.high); hidden < shown;) {
        const uint64_t middle = hidden + (shown - hidden) / 2;
        double tail = 0;
        if (!dice_roll_estimate(
                &tail, roll,
                from_right ? offset_by(window.high, 0 - middle) : offset_by(window.low, middle),
                from_right ? DICE_AT_LEAST : DICE_AT_MOST, least - 1, report->context))
            return false;
        if (tail > least)
            shown = middle;
        else
            hidden = middle + 1;
        if (tail <= least && tail > least - 0.1)
            break;
    }
    *edge = from_right ? offset_by(window.high, 0 - hidden) : offset_by(window.low, hidden);
    return true;
}

/* Sets `mass` to the sums of one roll that cannot be hidden. */
static bool find_mass(struct event *mass, const struct picture *picture, size_t i) {
    const struct series *series = &picture->series[i];
    const struct event window = picture->lineup->windows[i];
    const dice_roll *roll = picture->lineup->rolls[i];
    *mass = event_between(INT64_MAX, INT64_MIN);
    if (series->sampled)
        return window.low > window.high ||
               (edge_of_roll(&mass->low, roll, window, picture->report, false) &&
                edge_of_roll(&mass->high, roll, window, picture->report, true));
    if (series->length > 0)
        *mass = event_between(edge_of_points(series, &picture->report->layout, false),
                              edge_of_points(series, &picture->report->layout, true));
    return true;
}

/* For a picture of so many sums, and the share of its width that would remain. The fewer the sums,
 * the more it must gain. A logarithmic picture is about the tails, so it keeps them longer. */
static bool zooming_pays(const struct layout *layout, double sums, double share) {
    if (layout->logarithmic)
        return sums > 1000 && share < 0.8;
    return (sums > 64 && share < 0.77) || (sums > 32 && share < 0.55);
}

static void zoom(struct picture *picture, const struct event *masses, double longest) {
    const struct layout *layout = &picture->report->layout;
    const struct number_range *asked = &picture->report->question->rows;
    int64_t low = asked->has_low ? picture->min : INT64_MAX;
    int64_t high = asked->has_high ? picture->max : INT64_MIN;
    for (size_t i = 0; i < picture->report->count; i++) {
        low = min_i64(masses[i].low, low);
        high = max_i64(masses[i].high, high);
    }
    const double share =
        (double)distance(low, high) / (double)(distance(picture->min, picture->max) | 1);
    const bool zooms = low <= high && (low < high || !(asked->has_low || asked->has_high)) &&
                       zooming_pays(layout, longest, share);
    picture->low = zooms ? low : picture->min;
    picture->high = zooms ? high : picture->max;
}

/* Adds points evenly over the sums shown within `range`, which lie beyond those so far. */
static bool sample(struct series *series, const struct picture *picture, size_t i,
                   struct event range, uint64_t count) {
    const dice_roll *roll = picture->lineup->rolls[i];
    const struct event window = picture->lineup->windows[i];
    const int64_t low = max_i64(range.low, max_i64(picture->low, window.low));
    const int64_t high = min_i64(range.high, min_i64(picture->high, window.high));
    if (low > high)
        return true;
    const uint64_t first = (distance(roll->min, low) + roll->spacing - 1) / roll->spacing;
    const uint64_t last = steps_to(roll, high);
    const uint64_t step = first <= last ? (last - first) / count + 1 : 1;
    series->sampled |= step > 1;
    for (uint64_t k = first; k <= last; k += min_u64(step, last - k)) {
        struct point point = {.sum = sum_after(roll, k)};
        if (!dice_roll_estimate(&point.log_chance, roll, point.sum, picture->report->layout.view,
                                least_shown(&picture->report->layout), picture->report->context))
            return false;
        if (isfinite(point.log_chance))
            add_point(series, point);
        if (k == last)
            break;
    }
    return true;
}

/* Most samples go where the roll's own mass is, which may be a sliver of the picture. If they skip
 * no sum, the series is whole. */
static bool sample_series(struct picture *picture, size_t i, struct event mass) {
    struct series *series = &picture->series[i];
    series->sampled = false;
    if (mass.low >= mass.high || picture->report->layout.logarithmic ||
        dice_roll_rows(picture->lineup->rolls[i]) <= SAMPLES)
        return sample(series, picture, i, picture->lineup->windows[i], SAMPLES);
    return (mass.low == INT64_MIN ||
            sample(series, picture, i, event_between(INT64_MIN, mass.low - 1), SAMPLES / 8)) &&
           sample(series, picture, i, mass, SAMPLES) &&
           (mass.high == INT64_MAX ||
            sample(series, picture, i, event_between(mass.high + 1, INT64_MAX), SAMPLES / 8));
}

/* A cumulative chance has a value everywhere, so its line has a point at each edge. */
static bool reach_edge(struct picture *picture, size_t i, int64_t edge) {
    const struct report *report = picture->report;
    struct series *series = &picture->series[i];
    size_t at = 0;
    while (at < series->length && series->points[at].sum < edge)
        at++;
    if (at < series->length && series->points[at].sum == edge)
        return true;
    struct point point = {.sum = edge, .impossible = true};
    if (!dice_roll_estimate(&point.log_chance, picture->lineup->rolls[i], edge, report->layout.view,
                            least_shown(&report->layout), report->context))
        return false;
    if (report->layout.logarithmic && !isfinite(point.log_chance))
        return true;
    add_point(series, point);
    memmove(&series->points[at + 1], &series->points[at], (series->length - 1 - at) * sizeof point);
    series->points[at] = point;
    return true;
}

static bool complete_series(struct picture *picture, size_t i, struct event mass) {
    return (!picture->series[i].sampled || sample_series(picture, i, mass)) &&
           (picture->report->layout.view == DICE_EXACTLY ||
            (reach_edge(picture, i, picture->low) && reach_edge(picture, i, picture->high)));
}

static bool load_picture(struct picture *picture, struct row_plan *plans, struct event *masses) {
    const struct report *report = picture->report;
    double longest = 0;
    if (!plan_picture(picture, plans))
        return false;
    for (size_t i = 0; i < report->count; i++) {
        struct series *series = &picture->series[i];
        if ((!series->sampled && !load_series(series, &plans[i], report->context)) ||
            !find_mass(&masses[i], picture, i))
            return false;
        longest = fmax(longest, series->sampled ? plans[i].rows : (double)series->length);
    }
    if (longest == 0)
        return FAIL(report->context, DICE_BAD_INPUT,
                    "no possible sum lies within --rows; widen it");
    if (picture_has_names(picture) && longest > MOST_NAMED_BARS)
        return FAIL(report->context, DICE_OVER_LIMIT,
                    "a picture has room for %d outcomes that are not numbers; ask for the table",
                    MOST_NAMED_BARS);
    zoom(picture, masses, picture_has_names(picture) ? 0 : longest);
    for (size_t i = 0; !report->layout.bars && i < report->count; i++)
        if (!complete_series(picture, i, masses[i]))
            return false;
    return true;
}

static void put_end(struct text *out, const struct picture *picture, int64_t sum,
                    const char *infinity) {
    if (infinity)
        text_put(out, infinity);
    else
        dice_picture_label(out, picture, sum);
}

void dice_put_zoom(struct text *out, const struct picture *picture) {
    const struct number_range *asked = &picture->report->question->rows;
    bool topless = false;
    bool bottomless = false;
    bool ends_known = true;
    for (size_t i = 0; i < picture->report->count; i++) {
        topless |= picture->lineup->rolls[i]->unbounded_above && !asked->has_high;
        bottomless |= picture->lineup->rolls[i]->unbounded_below && !asked->has_low;
        ends_known &= dice_picture_pitch(picture) > 0 || !picture->lineup->rolls[i]->lazy;
    }
    if (picture->low <= picture->min && picture->high >= picture->max && !topless && !bottomless)
        return;
    text_put(out, "Zoomed to sums ");
    dice_picture_label(out, picture, picture->low);
    text_put(out, "..");
    dice_picture_label(out, picture, picture->high);
    if (ends_known) {
        text_put(out, " of ");
        put_end(out, picture, picture->min, bottomless ? "-inf" : NULL);
        text_put(out, "..");
        put_end(out, picture, picture->max, topless ? "inf" : NULL);
    }
    dice_text_printf(out, "; the rest hold under %s%%.",
                     cuts_more(&picture->report->layout) ? "0.1" : "0.01");
}

bool dice_draw(const struct sink *sink, const struct report *report, const struct lineup *lineup) {
    const size_t count = report->count;
    const struct event span = dice_lineup_span(lineup, 0, count);
    struct picture picture = {.report = report,
                              .lineup = lineup,
                              .series = dice_alloc(count, sizeof *picture.series),
                              .min = span.low,
                              .max = span.high};
    struct row_plan *plans = dice_alloc(count, sizeof *plans);
    struct event *masses = dice_alloc(count, sizeof *masses);
    struct text out = {0};
    const bool ok = load_picture(&picture, plans, masses) &&
                    (report->layout.bars     ? dice_draw_bars(&out, &picture)
                     : report->layout.figure ? dice_draw_figure(&out, &picture)
                                             : dice_draw_chart(&out, &picture)) &&
                    dice_write_text(sink, &out, report->context);
    dice_text_free(&out);
    for (size_t i = 0; i < count; i++)
        dice_free(picture.series[i].points);
    dice_free(picture.series);
    dice_free(masses);
    dice_free(plans);
    return ok;
}
