package startup

/*
#include <sys/prctl.h>

// Go's monitor thread sleeps for 20 microseconds at a time while there is work, which takes a
// twentieth of a conversion's CPU time. Letting timers fire a little late halves its wake-ups.
// Threads inherit the setting, so it is made before the runtime starts any.
#define TIMER_SLACK_NANOSECONDS 500000

__attribute__((constructor)) static void relax_timers(void) { prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NANOSECONDS); }
*/
import "C"
