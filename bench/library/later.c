/* Preloaded, this puts the clock 40 days ahead. libfaketime needs shared memory, which the
   children's namespaces hide. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/time.h>
#include <time.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
  static int (*real)(clockid_t, struct timespec *);
  if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
  int status = real(clock, now);
  if (clock == CLOCK_REALTIME) now->tv_sec += 40 * 86400;
  return status;
}

int gettimeofday(struct timeval *now, void *zone) {
  struct timespec fine;
  clock_gettime(CLOCK_REALTIME, &fine);
  TIMESPEC_TO_TIMEVAL(now, &fine);
  return 0;
}

time_t time(time_t *copy) {
  struct timespec fine;
  clock_gettime(CLOCK_REALTIME, &fine);
  if (copy) *copy = fine.tv_sec;
  return fine.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
  clock_gettime(CLOCK_REALTIME, now);
  return base;
}
