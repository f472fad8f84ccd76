#include "posix/process.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "dicecalc.h"
#include "posix/orphans.h"

/* Those that end a process by default, besides the real-time ones. */
static const int ending_signals[] = {
    SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,    SIGFPE,  SIGUSR1,
    SIGSEGV, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGVTALRM, SIGPROF, SIGSYS,
#ifdef __linux__
    SIGPOLL, SIGPWR,
#endif
};

static _Atomic(const char *) temporary_name;
static atomic_long child_group;
static atomic_bool status_shown;

/* This and tidy_up() make only calls that are safe in a signal handler. */
static void say(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0)
        status_shown = false;
}

void show_status_line(const char *line) {
    if (status_shown || *line) {
        say("\r");
        say(line);
        say("\033[K");
    }
    status_shown = *line != '\0';
}

static void tidy_up(void) {
    if (child_group > 0) {
        kill(-(pid_t)child_group, SIGKILL);
        end_orphans();
    }
    const char *name = temporary_name;
    if (name)
        unlink(name);
    show_status_line("");
}

/* The usual effect comes back only after tidying, or a second signal could cut that short. */
static void end_by_signal(int number) {
    tidy_up();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* GMP's allocator may not return without memory. */
static void *checked(void *block) {
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    if (block)
        return block;
    while (atomic_flag_test_and_set(&ending))
        pause();
    tidy_up();
    say("dicecalc: out of memory; ask for less, or free some memory\n");
    _exit(DICE_SYSTEM_ERROR);
}

static void *allocate(size_t size) {
    return checked(malloc(size));
}

static void *reallocate(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return checked(realloc(block, size));
}

/* A signal that is ignored, or that a profiler or a sanitizer handles, is left as it is. */
static void tidy_before(int number) {
    struct sigaction inherited;
    struct sigaction action = {.sa_handler = end_by_signal};
    sigfillset(&action.sa_mask);
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}

/* A file that we open must not take the place of a closed standard stream, and so receive its
 * notes. The stand-ins are open the wrong way round, so that using them still fails. */
static void fill_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 &&
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            _exit(DICE_SYSTEM_ERROR);
}

/* Tables come and go, and a page that was given back costs a fault when it is next used. A job that
 * outgrows the first megabytes of the heap gets huge pages, with one fault for 512. */
static void prepare_heap(void) {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
    enum { HUGE_PAGE = 1 << 21, PAD = 1 << 24 };
    mallopt(M_TOP_PAD, PAD);
    mallopt(M_MMAP_THRESHOLD, 1 << 22);
    char *block = malloc(HUGE_PAGE);
    if (block)
        (void)madvise(block + HUGE_PAGE - (uintptr_t)block % HUGE_PAGE, PAD, MADV_HUGEPAGE);
    free(block);
#endif
}

void prepare_process(void) {
    fill_standard_descriptors();
    prepare_heap();
    mp_set_memory_functions(allocate, reallocate, NULL);
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++)
        tidy_before(ending_signals[i]);
#ifdef SIGRTMIN
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        tidy_before(number);
#endif
    /* A file over the size limit is then a failed write, like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

sigset_t hold_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

void release_signals(const sigset_t *before) {
    sigprocmask(SIG_SETMASK, before, NULL);
}

int create_temporary(char *name) {
    const sigset_t before = hold_signals();
    const int descriptor = mkstemp(name);
    if (descriptor >= 0) {
        temporary_name = name;
        (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    release_signals(&before);
    return descriptor;
}

void finish_temporary(bool remove) {
    const char *name = temporary_name;
    if (remove && name)
        unlink(name);
    temporary_name = NULL;
}

void kill_on_signal(long process_group) {
    child_group = process_group;
}
